// The file that JAX's Exported.serialize() makes: a FlatBuffers table around the program.
#pragma once

#include <optional>
#include <string_view>

namespace assay::ir {

// The bytecode in such a file, or nothing if `bytes` is not one. Throws DATA_LOSS if it holds
// bytecode and the way to that is damaged or cut short.
std::optional<std::string_view> ProgramInJaxExport(std::string_view bytes);

}  // namespace assay::ir
