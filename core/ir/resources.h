// Resources are MLIR's and not StableHLO's, so a plugin need not read a program that has them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace assay::ir {

// The text with each dense_resource as a dense constant, and no section of resources. The rest
// stays as it is, and may hold ops that Assay cannot read. Nothing if it is bytecode, or has no
// such constant, or one of them cannot be read.
std::optional<std::string> WithResourcesInline(std::string_view code);

// Whether it is bytecode that declares a resource.
bool IsBytecodeWithResources(std::string_view code);

}  // namespace assay::ir
