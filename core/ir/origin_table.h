// MLIR's debug locations, as both readers find them, and the origins that they stand for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/ir/module.h"

namespace assay::ir {

struct LocationNode {
  enum class Kind : uint8_t {
    kUnknown,
    kFile,      // `text` and `line`.
    kName,      // `text`, and at most one part.
    kCallSite,  // The callee, and then the caller.
    kFused,     // Any number of parts.
    kAlias,     // One part.
  };

  Kind kind = Kind::kUnknown;
  std::string_view text;
  int line = 0;
  std::vector<size_t> parts;  // Indices of nodes. They may form cycles.
};

// Nodes can share their parts so as to double with every line. So the work on one origin is
// limited, and so is the work on all: once that is spent, further locations give no origin.
class OriginTable {
 public:
  // The nodes' texts must outlive this. `input_size` is that of the whole program.
  OriginTable(std::vector<LocationNode> nodes, size_t input_size);

  // Null if the location says nothing. The same node always gives the same object.
  std::shared_ptr<const Origin> At(size_t node);

 private:
  std::string Unfold(size_t node, bool is_outermost, std::vector<SourceLine>& frames);
  std::string UnfoldName(const LocationNode& name, bool is_outermost,
                         std::vector<SourceLine>& frames);
  std::string UnfoldFused(const LocationNode& fused, bool is_outermost,
                          std::vector<SourceLine>& frames);
  size_t Follow(size_t node) const;

  std::vector<LocationNode> nodes_;
  std::vector<std::optional<std::shared_ptr<const Origin>>> origins_;  // By node, once made.
  int64_t bytes_left_;
  int steps_left_ = 0;  // For the origin that is being made.
};

// Adds the names that JAX puts elsewhere than in a parameter's own location. A function that has no
// name even then is left with no list.
void CompleteParameterNames(Module& module);

}  // namespace assay::ir
