// The coefficients are minimax fits of the relative error, by Lawson's iteration, highest power
// first. `assay ulp OP --exhaustive` checks each function at every input.
#include <cmath>
#include <numbers>
#include <span>

#include "assay/plugins/compiler/elements/scalar_ops.h"

namespace assay::compiler {
namespace {

using enum ElementType;

// ln 2 in two parts. The first is short, so that its product with any exponent is exact.
constexpr double kLn2High = 0x1.62e4p-1;
constexpr double kLn2Low = std::numbers::ln2 - kLn2High;

Reg Polynomial(Reg x, std::initializer_list<double> coefficients) {
  Reg sum = Like(x, *coefficients.begin());
  for (const double coefficient : std::span(coefficients).subspan(1))
    sum = Fma(sum, x, Like(x, coefficient));
  return sum;
}

Reg PowerOfTwo(Reg exponent) { return Bitcast((exponent + 127) << 23, kF32); }

}  // namespace

// e^x = 2^n e^r, with |r| at most ln 2 / 2.
Reg InlineExp(Reg x) {
  x = Min(Like(x, 89), Max(Like(x, -105), x));  // These keep a NaN.
  constexpr double kRounder = 0x1.8p23;         // A sum with it has a whole number in its low bits.
  const Reg shifted = Fma(x, Like(x, std::numbers::log2e), Like(x, kRounder));
  const Reg n = shifted - kRounder;
  const Reg high = Fma(n, Like(x, -kLn2High), x);
  const Reg r = Fma(n, Like(x, -kLn2Low), high);
  const Reg series = Polynomial(
      r, {0x1.9dfba2p-13, 0x1.6d4cbap-10, 0x1.11130ep-7, 0x1.5554e8p-5, 0x1.555554p-3, 0.5});
  const Reg power = 1 + (high + Fma(r * r, series, n * -kLn2Low));
  // 2^n itself may be out of range, so it comes in two halves.
  const Reg exponent = Bitcast(shifted, kI32) - Bitcast(Like(x, kRounder), kI32);
  return power * PowerOfTwo(exponent >> 1) * PowerOfTwo(exponent - (exponent >> 1));
}

// ln x = n ln 2 + ln(1 + f), with 1 + f within a factor of the root of 2 from 1.
Reg InlineLog(Reg x) {
  const Reg subnormal = x < 0x1p-126;
  const Reg bits = Bitcast(Select(subnormal, x * 0x1p23, x), kI32);
  const Reg exponent = (bits - Bitcast(Like(x, std::numbers::sqrt2 / 2), kI32)) >> 23;
  const Reg f = Bitcast(bits - (exponent << 23), kF32) - 1;
  const Reg n = Cast(exponent, kF32) - Select(subnormal, 23, Like(x, 0));
  const Reg series =
      Polynomial(f, {0x1.14733ep-4, -0x1.de01dcp-4, 0x1.e6c00ap-4, -0x1.fc28cap-4, 0x1.233ba2p-3,
                     -0x1.555c44p-3, 0x1.99a476p-3, -0x1.000006p-2, 0x1.555548p-2, -0.5});
  const Reg value = Fma(n, Like(x, kLn2High), f + Fma(f * series, f, n * kLn2Low));
  const Reg at_ends = Select(x == 0, -HUGE_VAL, Select(x < 0, NAN, x + x));
  return Select((x > 0) & (x < HUGE_VAL), value, at_ends);
}

// A rational function, in f64 so that only the last step rounds. Past the clamp, it rounds to 1.
Reg InlineTanh(Reg x) {
  const Reg wide = Cast(Min(Like(x, 9.1), Max(Like(x, -9.1), x)), kF64);
  const Reg square = wide * wide;
  const Reg above = Polynomial(square, {5.05267276044221e-08, 3.152505644960068e-05,
                                        0.0040056491532801065, 0.13783141882803382, 1});
  const Reg below =
      Polynomial(square, {7.325766938808662e-10, 1.6124157828886497e-06, 0.0004202175062590509,
                          0.027727244092383637, 0.4711647453795759, 1});
  return Cast(wide * above / below, kF32);
}

// Likewise.
Reg InlineErf(Reg x) {
  const Reg wide = Cast(Min(Like(x, 3.95), Max(Like(x, -3.95), x)), kF64);
  const Reg square = wide * wide;
  const Reg above =
      Polynomial(square, {6.658709465676681e-06, 0.00040765481656226374, 0.004205963148706744,
                          0.05564134704452572, 0.19261452220282002, 1.128379169716239});
  const Reg below =
      Polynomial(square, {2.529868200146047e-07, 7.161204757592403e-05, 0.0014123334448937984,
                          0.016242284512173237, 0.11732146163498497, 0.5040336012951052, 1});
  return Cast(wide * above / below, kF32);
}

// In f64, 1 + x loses nothing that matters unless x is tiny. It is 2^n m, with m near 1, and ln m
// is 2 atanh((m - 1) / (m + 1)), by that function's series.
Reg InlineLog1p(Reg x) {
  const Reg exponent =
      (Bitcast(1 + x, kI32) - Bitcast(Like(x, std::numbers::sqrt2 / 2), kI32)) >> 23;
  const Reg sum = 1 + Cast(x, kF64);
  const Reg m = Bitcast(Bitcast(sum, kI64) - (Cast(exponent, kI64) << 52), kF64);
  const Reg s = (m - 1) / (m + 1);
  const Reg series = Polynomial(s * s, {2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2});
  const Reg value = Cast(Fma(Cast(exponent, kF64), Like(s, std::numbers::ln2), s * series), kF32);
  const Reg at_ends = Select(x == -1, -HUGE_VAL, Select(x < -1, NAN, x + x));
  return Select(Abs(x) < 0x1p-25, x, Select((x > -1) & (x < HUGE_VAL), value, at_ends));
}

}  // namespace assay::compiler
