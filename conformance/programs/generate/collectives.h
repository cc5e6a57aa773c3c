// Collectives with attributes drawn from all that the specification allows.
#pragma once

#include <optional>
#include <vector>

#include "assay/conformance/programs/generate/inputs.h"
#include "assay/core/ir/builder.h"
#include "assay/core/ir/collectives.h"

namespace assay::programs {

// Those that the specification gives an op of this kind.
std::vector<ir::Grouping> GroupingsOf(ir::OpKind kind);

// It adds ops to the programs of one module, which must each have their own channel.
class CollectiveWriter {
 public:
  // With no `grouping`, each op gets any that suits it and the grid.
  CollectiveWriter(Inputs& random, ir::Grid grid, std::optional<ir::Grouping> grouping = {},
                   int64_t first_channel = 1)
      : random_(random), grid_(grid), grouping_(grouping), last_channel_(first_channel - 1) {}

  struct Naming {
    ir::Attributes attributes;
    int64_t members;  // Of the largest group of processes.
  };
  // Groups of one size, in any order. Pairs, and a broadcast's groups, may leave some out.
  Naming DrawNaming(ir::OpKind kind);

  // The op on those operands, with whatever reshaping it takes for the results to have their types.
  // A reduction's operands must have one element type, and only some ops take more than one.
  ir::Values Apply(ir::OpKind kind, const ir::Values& operands);

  // A reduction that is associative and commutative in that type.
  ir::Region DrawCombiner(ir::Value operand);

 private:
  std::vector<Dims> DrawPairs(int64_t ids);
  ir::Values Gather(const ir::Values& operands);
  ir::Values Shuffle(const ir::Values& operands);
  ir::Value Scatter(ir::Value x);

  Inputs& random_;
  ir::Grid grid_;
  std::optional<ir::Grouping> grouping_;
  int64_t last_channel_;
};

}  // namespace assay::programs
