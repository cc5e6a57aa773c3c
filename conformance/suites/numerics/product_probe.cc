#include "assay/conformance/suites/numerics/product_probe.h"

#include "assay/core/base/fail.h"

namespace assay::suite {
namespace {

using reference::Ldexp;
using reference::Wide;

constexpr int64_t kSide = 128;
constexpr int kMostShift = 56;

// The result in row `shift` of each column. Each pair of columns has 1 plus 2^-shift, which shows
// whether that bit is kept, and then 1 plus one and a half of it, which rounds up if it is not.
enum Column : int64_t {
  kOperandColumn = 0,  // As one operand, times 1.
  kSumColumn = 2,      // As a sum of two products, times kBig^2.
  kFarSumColumn = 4,   // Likewise for a shift that is kFarShift more, as narrow types need.
};
constexpr int kFarShift = 12;
constexpr double kBig = 128;

// The depths that the terms are at.
enum Term : int64_t { kBigTerm, kSmallTerm, kOperandTerm };

// `at` gives the result for a shift from the first or the second column of a pair, over its 1.
std::string DescribeKept(int most, const std::function<Wide(int shift, int column)>& at,
                         bool may_round) {
  int kept = 0;
  while (kept < most && at(kept + 1, 0) == 1 + Ldexp(1, -kept - 1)) ++kept;
  const std::string bits = fmt::format("{} bits", kept + 1);
  if (!may_round && kept + 2 > most) return kept == most ? "all their " + bits : bits;
  return bits + (at(kept + 1, 1) > 1 ? ", rounded" : ", truncated");
}

}  // namespace

Arrays ProductProbe::Operands() const {
  Arrays operands(2, HostArray({operand_, {kSide, kSide}}));
  const auto set = [&](size_t side, int64_t row, int64_t column, Wide value) {
    if (value >= reference::SmallestNormal(operand_))
      reference::Write(operands[side], row * kSide + column, value);
  };
  for (const int64_t second : {0, 1}) {
    const double share = second == 0 ? 1 : 1.5;
    for (int shift = 1; shift <= kMostShift; ++shift) {
      set(0, shift, kBigTerm, kBig);
      set(0, shift, kSmallTerm, Ldexp(kBig, -shift));
      set(0, shift, kOperandTerm + second, 1 + Ldexp(share, -shift));
    }
    set(1, kOperandTerm + second, kOperandColumn + second, 1);
    set(1, kBigTerm, kSumColumn + second, kBig);
    set(1, kSmallTerm, kSumColumn + second, share * kBig);
    set(1, kBigTerm, kFarSumColumn + second, kBig);
    set(1, kSmallTerm, kFarSumColumn + second, Ldexp(share * kBig, -kFarShift));
  }
  return operands;
}

std::string ProductProbe::Describe(const HostArray& product) const {
  const auto read = [&](int64_t row, int64_t column) {
    return reference::Read(product, row * kSide + column).real();
  };
  const auto operand_at = [&](int shift, int column) {
    return read(shift, kOperandColumn + column);
  };
  const auto sum_at = [&](int shift, int column) {
    const Wide sum = shift <= kFarShift ? read(shift, kSumColumn + column)
                                        : read(shift - kFarShift, kFarSumColumn + column);
    return sum / (kBig * kBig);
  };
  return fmt::format("operands keep {}; sums keep {}",
                     DescribeKept(Info(operand_).fraction_bits, operand_at, /*may_round=*/false),
                     DescribeKept(Info(result_).fraction_bits, sum_at, /*may_round=*/true));
}

}  // namespace assay::suite
