#include "assay/core/trace/random.h"

#include <array>
#include <cmath>
#include <numbers>

#include "assay/core/base/fail.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/sizes.h"

namespace assay {
namespace {

using Words = std::pair<Tensor, Tensor>;
using enum ElementType;

// Threefry-2x32 with 20 rounds, from Salmon and others, "Parallel random numbers: as easy as 1, 2,
// 3".
Words Threefry(const Tensor& key, const Words& counter) {
  if (key.type() != ArrayType{kU32, {2}})
    Invalid("a random key is a tensor<2xui32>, not a {}", key.type().ToString());
  constexpr uint32_t kParity = 0x1BD11BDA;
  constexpr std::array<int, 8> kRotations = {13, 15, 26, 6, 17, 29, 16, 24};
  const Tensor first = At(key, 0);
  const Tensor second = At(key, 1);
  const std::array<Tensor, 3> schedule = {first, second, first ^ second ^ kParity};
  Tensor a = counter.first + first;
  Tensor b = counter.second + second;
  for (int round = 0; round < 20; ++round) {
    const int rotation = kRotations[round % 8];
    a += b;
    const Tensor raised = b << rotation;
    b = (raised | b >> (32 - rotation)) ^ a;
    if (round % 4 != 3) continue;
    const int injection = round / 4 + 1;
    a += schedule[injection % 3];
    b += schedule[(injection + 1) % 3] + injection;
  }
  return {a, b};
}

// Each element's place in row-major order, as a high and a low word.
Words Places(const Sizes& sizes) {
  const ArrayType type = internal::TypeWith(kU32, sizes);
  const Size count = internal::ProductOf(sizes);
  if (!IsSymbolic(type.dims) && type.size() <= UINT32_MAX)
    return {Zeros(type), Reshape(Iota(kU32, count), sizes)};
  const Tensor places = Reshape(Iota(kU64, count), sizes);
  return {Convert(places >> 32, kU32), Convert(places, kU32)};
}

// The approximation of M. Giles, "Approximating the erfinv function". It is written out because few
// plugins have the op, and it is as accurate as a random number needs to be.
Tensor InverseErf(const Tensor& x) {
  if (x.element() == kF64) return internal::Wrap(Apply(ir::OpKind::kErfInv, internal::Unwrap(x)));
  constexpr std::array kCentre = {2.81022636e-08,  3.43273939e-07, -3.5233877e-06,
                                  -4.39150654e-06, 0.00021858087,  -0.00125372503,
                                  -0.00417768164,  0.246640727,    1.50140941};
  constexpr std::array kTails = {-0.000200214257, 0.000100950558, 0.00134934322,
                                 -0.00367342844,  0.00573950773,  -0.0076224613,
                                 0.00943887047,   1.00167406,     2.83297682};
  const auto polynomial = [](const auto& coefficients, const Tensor& t) {
    Tensor sum = BroadcastTo(Full({t.element(), {}}, coefficients[0]), t.sizes());
    for (size_t i = 1; i < coefficients.size(); ++i) sum = sum * t + coefficients[i];
    return sum;
  };
  const Tensor below = 1 - x;
  const Tensor w = -Log(below * (1 + x));
  const Tensor centre = polynomial(kCentre, w - 2.5);
  const Tensor tails = polynomial(kTails, Sqrt(w) - 3);
  return x * Where(w < 5, centre, tails);
}

}  // namespace

Array<uint32_t> RandomKey(uint64_t seed) {
  return Array<uint32_t>({2}, {static_cast<uint32_t>(seed >> 32), static_cast<uint32_t>(seed)});
}

Tensor SplitKey(const Tensor& key, int64_t count) {
  const auto [a, b] = Threefry(key, Places({count}));
  return Stack({a, b}, 1);
}

std::pair<Tensor, Tensor> SplitKey(const Tensor& key) {
  const Tensor keys = SplitKey(key, 2);
  return {At(keys, 0), At(keys, 1)};
}

Tensor FoldIn(const Tensor& key, const Operand& number) {
  const auto [a, b] = Threefry(key, {Zeros({kU32, {}}), Full({kU32, {}}, number)});
  return Stack({a, b});
}

Tensor RandomBits(const Tensor& key, ElementType element, const Sizes& sizes) {
  if (!IsUnsigned(element))
    Invalid("RandomBits: a {} is not unsigned",
            internal::Spell(internal::TypeWith(element, sizes)));
  const auto [a, b] = Threefry(key, Places(sizes));
  if (element != kU64) return Convert(a ^ b, element);
  const Tensor high = Convert(a, kU64) << 32;
  return high | Convert(b, kU64);
}

Tensor RandomUniform(const Tensor& key, ElementType element, const Sizes& sizes) {
  if (!IsFloat(element) || IsNarrow(element))
    Invalid("random numbers cannot be a {}", internal::Spell(internal::TypeWith(element, sizes)));
  // Random bits, as the fraction of a number from 1 to 2.
  const ElementInfo& info = Info(element);
  const ElementType drawn = info.fraction_bits < 8 ? kU8 : BitsType(element);
  const Tensor fraction = RandomBits(key, drawn, sizes) >> (BitWidth(drawn) - info.fraction_bits);
  const uint64_t one = ((uint64_t{1} << (info.exponent_bits - 1)) - 1) << info.fraction_bits;
  return Bitcast(Convert(fraction, BitsType(element)) | one, element) - 1;
}

Tensor RandomNormal(const Tensor& key, ElementType element, const Sizes& sizes) {
  if (IsFloat(element) && ByteWidth(element) < 4)
    return Convert(RandomNormal(key, kF32, sizes), element);
  // The number next to -1, at which the inverse would be infinite.
  const double least = std::ldexp(1.0, -1 - Info(element).fraction_bits) - 1;
  return InverseErf(RandomUniform(key, element, sizes) * 2 + least) * std::numbers::sqrt2;
}

Tensor RandomBits(const Tensor& key, const ArrayType& type) {
  return RandomBits(key, type.element, internal::ToSizes(type.dims));
}
Tensor RandomUniform(const Tensor& key, const ArrayType& type) {
  return RandomUniform(key, type.element, internal::ToSizes(type.dims));
}
Tensor RandomNormal(const Tensor& key, const ArrayType& type) {
  return RandomNormal(key, type.element, internal::ToSizes(type.dims));
}

}  // namespace assay
