// What is particular to the programs that jax.export makes.
#pragma once

#include <optional>
#include <string_view>

#include "assay/core/ir/module.h"

namespace assay::ir {

// The bytecode in a file from Exported.serialize(), which is a FlatBuffers table around it, or
// nothing if `bytes` is not one. Throws DATA_LOSS if it holds bytecode and the way to that is
// damaged or cut short.
std::optional<std::string_view> ProgramInJaxExport(std::string_view bytes);

// Whether it is for several platforms, and so takes the place of one as its first argument.
bool TakesPlatformIndex(const Module& module);

// Makes such a module ignore that argument, and use `index`. Specialize then drops what is for the
// other platforms.
void FixPlatformIndex(Module& module, const HostArray& index);

// For a message about the number of arguments: why JAX may have made it another, or else nothing.
std::string_view ExplainArgumentCount(const Module& module, size_t given);

}  // namespace assay::ir
