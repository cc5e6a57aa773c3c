// Where in its author's code an op came from. module.h has the Origin itself.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/ir/module.h"

namespace assay::ir {

// An origin keeps its innermost frames, and the end of each name and path.
inline constexpr size_t kMaxFrames = 64;
inline constexpr size_t kMaxOriginText = 1024;

// The frames that are not in a library such as JAX, Flax or PyTorch, from the innermost on. If all
// are, it gives the innermost.
std::vector<SourceLine> UsersLines(const Origin& origin);

// The part of a name or a path that an origin keeps.
std::string_view KeptText(std::string_view text);

// "outer/inner", or the one that is not empty.
std::string JoinNames(std::string_view outer, std::string_view inner);

// Roughly what it takes in memory.
size_t BytesOf(const Origin& origin);

}  // namespace assay::ir
