#include "assay/conformance/inputs/seeded/fill.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "assay/core/base/elements.h"

namespace assay::inputs {
namespace {

// SplitMix64. The standard library's distributions differ from one library to the next.
class RandomBits {
 public:
  explicit RandomBits(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    state_ += 0x9e3779b97f4a7c15;
    uint64_t bits = state_;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // From 0 to `count` - 1.
  int64_t Below(int64_t count) {
    const auto limit = static_cast<uint64_t>(count);
    // Multiplying is much faster than dividing.
    return static_cast<int64_t>(limit >> 32 == 0 ? (Next() >> 32) * limit >> 32 : Next() % limit);
  }

 private:
  uint64_t state_;
};

// Uniform within `reach` of `middle`.
struct Spread {
  double middle = 0;
  double reach = 0;
};

Spread SpreadFor(const Use& use) {
  const bool is_weight = use.fan_in > 1;
  if (use.is_fraction) return {0.5, 0.4};
  if (use.is_positive) return is_weight ? Spread{1 / use.fan_in, 0.5 / use.fan_in} : Spread{1, 0.5};
  if (use.fan_in > 0) return {0, std::sqrt(3 / use.fan_in)};
  if (use.is_scale) return {1, 0.1};
  if (use.is_offset) return {0, 0.1};
  return {0, std::numbers::sqrt3};  // A variance of 1.
}

// Evenly spaced values over a spread. Only exactly rounded steps make them, and no multiply comes
// before an add, which some machines would fuse.
class Levels {
 public:
  Levels(Spread spread, int bits)
      : step_(std::ldexp(spread.reach, 1 - bits)),
        first_(spread.middle / step_ - std::ldexp(1.0, bits - 1) + 0.5) {}

  double operator[](uint64_t level) const {
    return (static_cast<double>(static_cast<int64_t>(level)) + first_) * step_;
  }

 private:
  double step_;
  double first_;  // In steps.
};

template <typename Part>
std::span<Part> PartsOf(HostArray& array) {
  return {reinterpret_cast<Part*>(array.bytes().data()), array.bytes().size() / sizeof(Part)};
}

template <typename Real>
void FillWideFloats(Spread spread, RandomBits random, HostArray& array) {
  constexpr int kBits = 48;
  const Levels levels(spread, kBits);
  for (Real& part : PartsOf<Real>(array))
    part = static_cast<Real>(levels[random.Next() >> (64 - kBits)]);
}

// A type with no sign takes the size, and one with a short range its ends.
uint16_t EncodeWithin(ElementType type, double value) {
  const double largest = DecodeFloat(type, LargestBits(type));
  return EncodeFloat(type,
                     std::clamp(Info(type).has.sign ? value : std::abs(value), -largest, largest));
}

template <typename Part>
void FillSmallFloats(Spread spread, RandomBits random, HostArray& array) {
  // Encoding is slow, so each level is encoded once, when it first comes up.
  constexpr int kBits = 12;
  constexpr uint16_t kNotYet = 0xffff;  // A NaN.
  const Levels levels(spread, kBits);
  std::vector<uint16_t> encoded(size_t{1} << kBits, kNotYet);
  for (Part& part : PartsOf<Part>(array)) {
    const uint64_t level = random.Next() >> (64 - kBits);
    if (encoded[level] == kNotYet) encoded[level] = EncodeWithin(array.element(), levels[level]);
    part = static_cast<Part>(encoded[level]);
  }
}

template <typename Part, typename Next>
void FillParts(HostArray& array, Next& next) {
  for (Part& part : PartsOf<Part>(array)) part = static_cast<Part>(next());
}

// Fills an array of any type with the whole numbers that `next` gives.
template <typename Next>
void FillWholes(HostArray& array, Next next) {
  const ElementType type = PartType(array.element());
  auto next_bits = [&] {
    const int64_t value = next();
    return IsFloat(type) ? EncodeFloat(type, static_cast<double>(value))
                         : static_cast<uint64_t>(value);
  };
  switch (ByteWidth(type)) {
    case 1:
      return FillParts<uint8_t>(array, next_bits);
    case 2:
      return FillParts<uint16_t>(array, next_bits);
    case 4:
      return FillParts<uint32_t>(array, next_bits);
    default:
      return FillParts<uint64_t>(array, next_bits);
  }
}

// Softmax over a row with nothing in it gives NaN, and frameworks differ on whether true or false
// means that. So a row starts with true and, unless it is very short, ends with false.
void FillMask(RandomBits random, HostArray& array) {
  constexpr int64_t kShortRow = 3;
  const int64_t row = array.dims().empty() ? 1 : array.dims().back();
  int64_t column = -1;
  FillWholes(array, [&]() -> int64_t {
    column = column + 1 == row ? 0 : column + 1;
    if (column == 0) return 1;
    if (column == row - 1 && row > kShortRow) return 0;
    return random.Below(16) == 0 ? 0 : 1;
  });
}

// The largest number up to which the type holds every whole number, or else one that is plenty.
int64_t LargestWhole(ElementType type) {
  const int integer_bits = BitWidth(type) - (IsSigned(type) ? 1 : 0);
  const int bits = IsInexact(type) ? Info(type).fraction_bits + 1 : integer_bits;
  return (int64_t{1} << std::min(bits, 50)) - 1;
}

Interval RangeFor(const Use& use, ElementType type) {
  if (use.range.is_limited()) {
    const int64_t most = std::min(use.range.most, LargestWhole(type));
    const int64_t least = std::min(use.range.least, most);
    if (!use.is_positive) return {least, most};
    return {std::max<int64_t>(least, 1), std::max<int64_t>(most, 1)};
  }
  // Bytes are pixels or quantised weights, and wider unsigned integers are mostly random keys.
  if (IsUnsigned(type) && !use.is_positive && type != ElementType::kU16)
    return {0, LargestWhole(type)};
  const int64_t largest = LargestWhole(type);
  if (ByteWidth(type) == 1 && !use.is_positive) return {-2, std::min<int64_t>(2, largest)};
  return {1, std::min<int64_t>(8, largest)};
}

void FillRange(const Use& use, RandomBits random, HostArray& array) {
  const Interval range = RangeFor(use, array.element());
  const int64_t count = range.most - range.least + 1;
  if (use.is_sorted) {
    // One from each of as many equal stretches as there are elements.
    const int64_t size = std::max<int64_t>(array.size(), 1);
    const int64_t stretch = count / size;
    int64_t index = 0;
    FillWholes(array, [&] {
      const int64_t place = index++;
      if (stretch > 0) return range.least + place * stretch + random.Below(stretch);
      return range.least + place / ((size + count - 1) / count);
    });
  } else if (use.is_distinct) {
    // Steps that share no factor with the count visit every value before any comes again.
    int64_t step = count / 3 + random.Below(count / 3 + 1);
    while (std::gcd(step, count) != 1) ++step;
    int64_t offset = random.Below(count);
    FillWholes(array, [&] {
      offset = (offset + step) % count;
      return range.least + offset;
    });
  } else {
    FillWholes(array, [&] { return range.least + random.Below(count); });
  }
}

}  // namespace

HostArray Fill(const ArrayType& type, const Use& use, uint64_t seed) {
  HostArray array(type);
  // Near seeds would give the same numbers, a few places apart, if they were not mixed first.
  const RandomBits random(RandomBits(seed).Next());
  const ElementType part = PartType(type.element);
  const bool is_index = use.range.is_limited();
  const bool may_be_zero = !use.is_positive || use.is_summed;
  const bool is_mask = use.is_mask && may_be_zero && !is_index && use.fan_in <= 1;
  if (part == ElementType::kBool || is_mask) {
    FillMask(random, array);
  } else if (is_index || IsInteger(part)) {
    FillRange(use, random, array);
  } else if (part == ElementType::kF64) {
    FillWideFloats<double>(SpreadFor(use), random, array);
  } else if (part == ElementType::kF32) {
    FillWideFloats<float>(SpreadFor(use), random, array);
  } else if (IsNarrow(part)) {
    FillSmallFloats<uint8_t>(SpreadFor(use), random, array);
  } else {
    FillSmallFloats<uint16_t>(SpreadFor(use), random, array);
  }
  ClearUnusedBits(part, array.bytes());
  return array;
}

}  // namespace assay::inputs
