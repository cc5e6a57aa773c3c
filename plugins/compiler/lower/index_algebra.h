// Turns coordinates into a row-major position, and back. It remembers what each was made of, so
// that a reshape divides only along the axes that it really splits.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "assay/core/base/array.h"
#include "assay/plugins/compiler/kernel_builder.h"

namespace assay::compiler {

class IndexAlgebra {
 public:
  explicit IndexAlgebra(KernelBuilder& builder) : builder_(builder) {}

  // What each is given must be in range wherever its result is used.
  Reg Join(const Regs& coordinates, const Dims& dims);
  Regs Split(Reg position, const Dims& dims);

  // If the kernel so far needs to divide `position`: the length of the stretches of positions in
  // which no quotient changes and no remainder starts again.
  std::optional<int64_t> Period(Reg position) const;

 private:
  // source / divisor % size, of a source that is below `extent`.
  struct Digit {
    Reg source;
    int64_t extent;
    int64_t divisor;
    int64_t size;
  };
  using Digits = std::vector<Digit>;  // Of one number, the most significant first.

  struct Known {
    Digits digits;
    int block;  // Outside it, they may be out of range.
  };
  struct Division {
    int source;
    int result;
    int64_t period;
  };

  Digits DigitsOf(Reg number, int64_t extent) const;
  Reg ValueOf(const Digit& digit);
  Reg ValueOf(const Digits& digits);

  KernelBuilder& builder_;
  std::map<std::pair<int, int64_t>, Known> known_;  // By the number and its extent.
  std::vector<Division> divisions_;
};

}  // namespace assay::compiler
