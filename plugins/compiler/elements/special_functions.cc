// Series and asymptotic expansions, as in chapters 5, 7, 10 and 25 of the NIST Digital Library of
// Mathematical Functions.
#include <array>
#include <cmath>
#include <numbers>

#include "assay/plugins/compiler/elements/scalar_ops.h"

namespace assay::compiler {
namespace {

using std::numbers::pi;

// The Bernoulli numbers B2, B4, ...
constexpr std::array kBernoulli = {1.0 / 6,       -1.0 / 30,      1.0 / 42, -1.0 / 30,
                                   5.0 / 66,      -691.0 / 2730,  7.0 / 6,  -3617.0 / 510,
                                   43867.0 / 798, -174611.0 / 330};

// How far an argument is moved up by recurrence before an expansion takes over.
constexpr int kShift = 12;

// step(1, step(2, ... step(count, innermost))), which is how Horner's rule nests a series.
Reg Nest(int count, Reg innermost, const std::function<Reg(Reg, Reg)>& step) {
  KernelBuilder& builder = *innermost.builder;
  const Reg value = builder.Variable(innermost);
  builder.For(count, [&](Reg i) {
    builder.Write(value, step(Cast(count - i, innermost.type), builder.Read(value)));
  });
  return builder.Read(value);
}

Reg IsPole(Reg x) { return (x <= 0) & (x == Floor(x)); }

}  // namespace

Reg Logistic(Reg x) {
  const Reg small = Exp(-Abs(x));
  return Select(x >= 0, 1, small) / (1 + small);
}

Reg ErfInv(Reg x) {
  const double half_root_pi = std::sqrt(pi) / 2;
  const Reg size = Abs(x);
  // Winitzki's approximation is good to 0.2%, and each of Halley's steps triples the digits.
  const Reg log = Log((1 - size) * (1 + size));
  const Reg middle = 2 / (pi * 0.147) + 0.5 * log;
  const Reg guess =
      Select(size < 0.01, half_root_pi * size, Sqrt(Sqrt(middle * middle - log / 0.147) - middle));
  const Reg root = Nest(3, guess, [&](Reg /*step*/, Reg y) {
    const Reg miss = Select(size < 0.5, Erf(y) - size, (1 - size) - Erfc(y));
    const Reg newton = miss * half_root_pi * Exp(y * y);
    return y - newton / (1 + y * newton);
  });
  return CopySign(Select(size == 1, HUGE_VAL, Select(size < 1e-9, guess, root)), x);
}

Reg Digamma(Reg x) {
  const Reg reflect = x < 0;
  const Reg z = Select(reflect, 1 - x, x);
  // Around its positive root, psi(z) - psi(root) is summed term by term, so that nothing cancels.
  constexpr double kRoot = 0x1.762d86356be3fp+0;
  constexpr double kRootRest = 9.549995429965697e-17;
  const double root_head = x.type == ElementType::kF64 ? kRoot : static_cast<float>(kRoot);
  const Reg offset = (z - root_head) - ((kRoot - root_head) + kRootRest);
  const Reg near = Nest(kShift, Like(z, 0), [&](Reg k, Reg sum) {
    return sum + offset / (kRoot + (k - 1)) / (z + (k - 1));
  });

  // The same for the expansion at a = z + kShift and b = root + kShift. `gap` is b^-n - a^-n.
  const Reg a = z + kShift;
  constexpr double kB = kRoot + kShift;
  const Reg first_gap = offset / a / kB;
  Reg gap = first_gap;
  Reg far = 0.5 * gap;
  for (int n = 2; n <= 2 * std::ssize(kBernoulli); ++n) {
    gap = gap / a + first_gap * std::pow(kB, 1 - n);
    if (n % 2 == 0) far = far + gap * (kBernoulli[n / 2 - 1] / n);
  }
  const Reg positive = Select(IsInf(z), z, far + near + Log1p(offset / kB));
  if (x.type == ElementType::kF32)
    return Select(IsPole(x), NAN, Select(reflect, NarrowDigammaOfNegative(x), positive));

  const Reg fraction = x - Rint(x);
  const Reg cotangent =
      Select(Abs(fraction) > 0.25, Tan(pi * (CopySign(Like(x, 0.5), fraction) - fraction)),
             1 / Tan(pi * fraction));
  return Select(IsPole(x), NAN, Select(reflect, positive - pi * cotangent, positive));
}

Reg BesselI1e(Reg x) {
  const Reg size = Abs(x);
  const Reg one = Like(x, 1);
  const Reg half = 0.5 * size;
  const Reg series =
      Nest(40, one, [&](Reg k, Reg rest) { return Fma(rest * half / (k * (k + 1)), half, one); });
  const Reg expansion = Nest(30, one, [&](Reg k, Reg rest) {
    return 1 + rest * ((2 * k - 1) * (2 * k - 1) - 4) / (8 * k * size);
  });
  return CopySign(
      Select(size < 19, half * series * Exp(-size), expansion / std::sqrt(2 * pi) / Sqrt(size)), x);
}

Reg Zeta(Reg s, Reg q) {
  const Reg a = q + kShift;
  const Reg power = Pow(a, -s);
  Reg tail = power * (a / (s - 1) + 0.5);
  Reg term = power * s / (2 * a);
  for (int k = 1; k <= std::ssize(kBernoulli); ++k) {
    tail = tail + term * kBernoulli[k - 1];
    term = term * ((s + (2 * k - 1)) / a) * ((s + 2 * k) / a) / ((2 * k + 1) * (2 * k + 2));
  }
  const Reg sum = Nest(kShift, Select(power == 0, 0, tail),
                       [&](Reg k, Reg rest) { return rest + Pow(q + (k - 1), -s); });
  const Reg undefined =
      (s < 1) | ((q <= 0) & (s != Floor(s))) | (IsPole(q) & (Fmod(s, Like(s, 2)) != 0));
  return Select(s == 1, HUGE_VAL, Select(undefined, NAN, Select(IsPole(q), HUGE_VAL, sum)));
}

Reg Polygamma(Reg n, Reg x) {
  const Reg factorial = Rint(Exp(Lgamma(n + 1)));
  const Reg higher = Select(Fmod(n, Like(n, 2)) == 0, -factorial, factorial) * Zeta(n + 1, x);
  return Select((n < 0) | (n != Floor(n)), NAN, Select(n == 0, Digamma(x), higher));
}

}  // namespace assay::compiler
