#include "assay/conformance/programs/generate/inputs.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "assay/core/base/elements.h"

namespace assay::programs {

using reference::Scalar;
using reference::Wide;

namespace {

template <typename Draw>
HostArray Fill(const ArrayType& type, Draw draw) {
  HostArray array(type);
  for (int64_t i = 0, size = array.size(); i < size; ++i) {
    const Wide real = draw();
    reference::Write(array, i, {real, IsComplex(type.element) ? draw() : 0});
  }
  return array;
}

}  // namespace

Wide Inputs::Unit() { return Ldexp(static_cast<Wide>(engine_()), -64); }

int64_t Inputs::Integer(int64_t least, int64_t most) {
  return least + static_cast<int64_t>(engine_() % static_cast<uint64_t>(most - least + 1));
}

size_t Inputs::Weighted(std::span<const double> weights) {
  double left = static_cast<double>(Unit()) * std::accumulate(weights.begin(), weights.end(), 0.0);
  size_t chosen = 0;
  for (size_t i = 0; i < weights.size() && left >= 0; ++i) {
    if (weights[i] > 0) chosen = i;
    left -= weights[i];
  }
  return chosen;
}

Dims Inputs::Shuffled(Dims values) {
  for (int64_t i = std::ssize(values) - 1; i > 0; --i) std::swap(values[i], values[Integer(0, i)]);
  return values;
}

HostArray Inputs::Integers(const ArrayType& type, int64_t least, int64_t most) {
  if (!IsInexact(type.element) && !IsSigned(type.element)) least = std::max<int64_t>(least, 0);
  if (type.element == ElementType::kBool) most = 1;
  return Fill(type, [&] { return static_cast<Wide>(Integer(least, most)); });
}

HostArray Inputs::Uniform(const ArrayType& type, double least, double most) {
  if (PartType(type.element) == ElementType::kF64)
    return Fill(type, [&] { return least + (most - least) * Unit(); });
  return Fill(type, [&] { return least + (most - least) * static_cast<double>(Unit()); });
}

HostArray Inputs::AnyBits(const ArrayType& type) {
  HostArray array(type);
  const uint64_t mask = type.element == ElementType::kBool ? 1 : ~uint64_t{0};
  for (int64_t part = 0, parts = array.size() * PartCount(type.element); part < parts; ++part)
    SetPartBits(array, part, engine_() & mask);
  return array;
}

HostArray Inputs::Mixed(const ArrayType& type) {
  const ElementType element = type.element;
  if (element == ElementType::kBool || IsNarrow(element)) return AnyBits(type);
  if (IsComplex(element)) return Uniform(type, -3, 3);
  const int highest =
      IsFloat(element) ? Ilogb(reference::LargestFinite(element)) : BitWidth(element) - 1;
  const int lowest = IsFloat(element) ? Ilogb(reference::Ulp(element, 0)) : 0;
  return Fill(type, [&] {
    const bool usual = Integer(0, 2) > 0;
    const auto exponent =
        static_cast<int>(usual ? Integer(std::max(lowest, -6), 4) : Integer(lowest, highest));
    const bool negative = !IsUnsigned(element) && Integer(0, 1) == 1;
    return Ldexp(1 + Unit(), exponent) * (negative ? -1 : 1);
  });
}

HostArray EveryValue(ElementType type) {
  HostArray array({type, {int64_t{1} << BitWidth(type)}});
  for (int64_t bits = 0; bits < array.size(); ++bits) SetPartBits(array, bits, bits);
  return array;
}

std::vector<Scalar> SpecialValues(ElementType type) {
  if (IsComplex(type)) return {{1, 0}, {0, 0.5}, {0.5, -0.25}, {-2, 0.125}, {1e-5, -1e-5}};
  std::vector<Wide> sizes = {0, 1, 2, 3};
  if (IsFloat(type)) {
    const Wide largest = reference::LargestFinite(type);
    const Wide normal = reference::SmallestNormal(type);
    const Wide tiniest = reference::Ulp(type, 0);
    const Wide epsilon = reference::Ulp(type, 1);
    sizes.insert(sizes.end(), {HUGE_VAL,
                               NAN,
                               largest,
                               normal,
                               normal - tiniest,
                               tiniest,
                               epsilon,
                               1 - epsilon / 2,
                               1 + epsilon,
                               0.5 - epsilon / 4,
                               0.5,
                               1.5,
                               2.5,
                               1 / epsilon + 1,
                               reference::Pi() / 2,
                               reference::Pi(),
                               10,
                               50,
                               Log(largest) * (1 - 2 * epsilon),
                               Log(largest) + 0.5,
                               -Log(normal),
                               -Log(tiniest)});
  } else {
    // The last two are the first integers that f32 and f64 cannot hold.
    const Wide greatest = reference::GreatestInteger(type);
    sizes.insert(sizes.end(), {7, static_cast<Wide>(BitWidth(type) - 1), 0x1p21, greatest - 1,
                               greatest, greatest + 1, 0x1p24 + 1, 0x1p53 + 1});
  }
  std::vector<Scalar> values;
  for (const Wide size : sizes) {
    for (const Wide value : {size, -size}) {
      const Scalar rounded = reference::Round(type, value);
      if (IsFloat(type) || std::ranges::find(values, rounded) == values.end())
        values.push_back(rounded);
    }
  }
  return values;
}

}  // namespace assay::programs
