// What a program says of where its arrays lie, in the attributes of Shardy or of GSPMD.
#pragma once

#include <optional>
#include <vector>

#include "assay/core/ir/module.h"
#include "assay/core/ir/sharding/sharding.h"

namespace assay::ir {

struct Annotation {
  Sharding sharding;
  std::vector<bool> open;                 // For each dimension, whether it may be cut further.
  std::optional<int64_t> only_partition;  // It alone has the array, or runs the op.
  bool is_manual = false;                 // GSPMD's mark of an array of each partition's own.
};

// An sdy.manual_computation. Its body runs once for each place along the manual axes.
struct ManualComputation {
  struct Port {
    Sharding manual;  // What the manual axes cut.
    Annotation rest;  // What the other axes then cut, of the body's value.

    Sharding Whole() const;  // Both.
  };

  Cut instances;
  std::vector<Port> operands;
  std::vector<Port> results;
};

// Whether the op says where its operand should be, and leaves the value as it is.
bool IsPlacement(const Op& op);

// Errors are UNIMPLEMENTED for what an Annotation cannot say.
class ShardingReader {
 public:
  ShardingReader(const Module& module, int64_t partitions)
      : module_(module), partitions_(partitions) {}

  // Of a function's parameter or result, given the attributes of them all.
  std::optional<Annotation> OfPort(const std::vector<Attributes>& all, size_t index,
                                   const Type& type) const;
  // None, or one for each result. An op with no results may have one too.
  std::vector<Annotation> OfResults(const Op& op, const Function& function) const;
  ManualComputation OfManual(const Op& op, const Function& function) const;

 private:
  const Module& module_;
  int64_t partitions_;
};

}  // namespace assay::ir
