#pragma once

#include <string>
#include <string_view>

namespace assay::internal {

// For a program, in text or bytecode, that a plugin has refused with `complaint`. If it has a
// custom call that belongs to another platform, or that only jaxlib supplies, this is a sentence
// that says so, to put before the complaint. Otherwise it is empty.
std::string ExplainCustomCalls(std::string_view code, std::string_view platform,
                               std::string_view complaint);

}  // namespace assay::internal
