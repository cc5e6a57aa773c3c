#include "assay/conformance/models/judge/numbers.h"

#include <array>
#include <cmath>
#include <vector>

#include "assay/conformance/reference/scalar.h"
#include "assay/core/base/elements.h"

namespace assay::models {
namespace {

template <typename T>
double ToDouble(T value) {
  const auto wide = static_cast<double>(value);
  return std::is_integral_v<T> && sizeof(T) == 8 && std::abs(wide) >= 0x1p53 ? NAN : wide;
}

const std::vector<float>& F16Values() {
  static const auto kValues = [] {
    std::vector<float> values(1 << 16);
    for (size_t bits = 0; bits < values.size(); ++bits)
      values[bits] = static_cast<float>(DecodeFloat(ElementType::kF16, bits));
    return values;
  }();
  return kValues;
}

// For each byte, whatever its unused bits hold.
const std::array<double, 256>& NarrowValues(ElementType type) {
  static const auto kValues = [] {
    std::vector<std::array<double, 256>> all(kAllElementTypes.size());
    for (const ElementInfo& info : kAllElementTypes) {
      HostArray element({info.type, {}});
      for (int byte = 0; IsNarrow(info.type) && byte < 256; ++byte) {
        SetPartBits(element, 0, byte);
        all[static_cast<size_t>(info.type)][byte] =
            static_cast<double>(reference::Read(element, 0).real());
      }
    }
    return all;
  }();
  return kValues[static_cast<size_t>(type)];
}

// Calls `use` with a function from an index to a double.
template <typename Use>
void WithReader(const std::byte* data, ElementType type, const Use& use) {
  const auto use_as = [&]<typename T>(T /*type*/) {
    use([values = reinterpret_cast<const T*>(data)](int64_t i) { return ToDouble(values[i]); });
  };
  const auto* const halves = reinterpret_cast<const uint16_t*>(data);
  if (IsNarrow(type)) {
    return use([data, &values = NarrowValues(type)](int64_t i) {
      return values[static_cast<uint8_t>(data[i])];
    });
  }
  using enum ElementType;
  switch (type) {
    case kI8:
      return use_as(int8_t{});
    case kI16:
      return use_as(int16_t{});
    case kI32:
      return use_as(int32_t{});
    case kI64:
      return use_as(int64_t{});
    case kU16:
      return use_as(uint16_t{});
    case kU32:
      return use_as(uint32_t{});
    case kU64:
      return use_as(uint64_t{});
    case kF16:
      return use(
          [halves, &values = F16Values()](int64_t i) -> double { return values[halves[i]]; });
    case kBF16:
      return use([halves](int64_t i) -> double {
        return std::bit_cast<float>(uint32_t{halves[i]} << 16);
      });
    case kF32:
      return use_as(float{});
    case kF64:
      return use_as(double{});
    default:
      return use_as(uint8_t{});
  }
}

Finiteness FinitenessOfNarrow(const HostArray& array) {
  const std::array<double, 256>& values = NarrowValues(array.element());
  Finiteness worst = Finiteness::kFinite;
  for (const std::byte byte : array.bytes()) {
    const double value = values[static_cast<uint8_t>(byte)];
    if (std::isnan(value)) return Finiteness::kHasNan;
    if (std::isinf(value)) worst = Finiteness::kHasInfinity;
  }
  return worst;
}

template <typename Bits>
Finiteness FinitenessOfBits(const HostArray& array) {
  const ElementInfo& info = Info(array.element());
  const Bits infinity = ((Bits{1} << info.exponent_bits) - 1) << info.fraction_bits;
  constexpr Bits kMagnitude = std::numeric_limits<Bits>::max();
  Bits largest = 0;
  for (const Bits bits : std::span(reinterpret_cast<const Bits*>(array.bytes().data()),
                                   array.bytes().size() / sizeof(Bits)))
    largest = std::max<Bits>(largest, bits & kMagnitude);
  if (largest == infinity) return Finiteness::kHasInfinity;
  return largest > infinity ? Finiteness::kHasNan : Finiteness::kFinite;
}

}  // namespace

void Numbers::Load(int64_t start, int64_t step, std::span<double> into) const {
  WithReader(data_, type_, [&](auto read) {
    for (int64_t i = 0; i < std::ssize(into); ++i) into[i] = read(start + i * step);
  });
}

void Numbers::Gather(int64_t start, std::span<const int64_t> offsets, std::span<double> into,
                     double padding) const {
  WithReader(data_, type_, [&](auto read) {
    for (size_t i = 0; i < offsets.size(); ++i)
      into[i] = offsets[i] < 0 ? padding : read(start + offsets[i]);
  });
}

double Numbers::At(int64_t index) const {
  double value = 0;
  Load(index, 0, {&value, 1});
  return value;
}

double Numbers::Typical() const {
  std::vector<double> sizes;
  VisitSample(size_, kBlock, [&](int64_t i) {
    if (const double size = std::abs(At(i)); size > 0 && std::isfinite(size)) sizes.push_back(size);
  });
  if (sizes.empty()) return 1;
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

Format::Format(ElementType type)
    : epsilon(std::ldexp(1.0, -Info(type).fraction_bits)),
      least_normal(static_cast<double>(reference::SmallestNormal(type))),
      largest(static_cast<double>(reference::LargestFinite(type))) {}

Finiteness FinitenessOf(const HostArray& array) {
  if (!IsInexact(array.element())) return Finiteness::kFinite;
  if (IsNarrow(array.element())) return FinitenessOfNarrow(array);
  const size_t width = ByteWidth(PartType(array.element()));
  if (width == 2) return FinitenessOfBits<int16_t>(array);
  return width == 4 ? FinitenessOfBits<int32_t>(array) : FinitenessOfBits<int64_t>(array);
}

bool IsWhole(const HostArray& array) {
  if (!IsInexact(array.element())) return true;
  const double limit = 2 / Format(array.element()).epsilon;
  const Numbers numbers(array);
  for (int64_t i = 0; i < numbers.size(); ++i) {
    const double value = numbers.At(i);
    if (!(std::abs(value) < limit) || value != std::floor(value)) return false;
  }
  return true;
}

}  // namespace assay::models
