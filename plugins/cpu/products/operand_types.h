// The types that a product's operands may have, and how each is widened to that of the result.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "assay/core/base/element_type.h"
#include "assay/plugins/cpu/vectors.h"

namespace assay::cpu {

enum class Bf16Bits : uint16_t {};
enum class F16Bits : uint16_t {};

// Sums of i32 are done as unsigned, so that they wrap.
template <typename Visit>
bool VisitResultType(ElementType type, const Visit& visit) {
  if (type == ElementType::kF32) visit(float{});
  if (type == ElementType::kF64) visit(double{});
  if (type == ElementType::kI32) visit(uint32_t{});
  return type == ElementType::kF32 || type == ElementType::kF64 || type == ElementType::kI32;
}

// Calls `visit` with a value of the C++ type for an operand, unless a product of T cannot have one.
template <typename T, typename Visit>
bool VisitOperandType(ElementType type, const Visit& visit) {
  const auto is = [&](ElementType each, auto value) {
    if (type == each) visit(value);
    return type == each;
  };
  using enum ElementType;
  if constexpr (std::is_same_v<T, float>) {
    return is(kF32, T{}) || is(kBF16, Bf16Bits{}) || is(kF16, F16Bits{}) || is(kI8, int8_t{});
  } else if constexpr (std::is_same_v<T, double>) {
    return is(kF64, T{});
  } else {
    return is(kI32, T{}) || is(kI8, int8_t{}) || is(kU8, uint8_t{});
  }
}

// A vector whose lane i is element(i), widened.
template <typename T, typename Element>
Vector<T> WidenEach(const Element& element) {
  using Stored = decltype(element(0));
  const auto lanes_as = [&]<typename Lane, size_t... kLane>(Lane, std::index_sequence<kLane...>) {
    return Vector<Lane>{static_cast<Lane>(element(kLane))...};
  };
  constexpr auto kAll = std::make_index_sequence<kLanes<T>>();
  if constexpr (std::is_same_v<Stored, Bf16Bits>) {
    return reinterpret_cast<Vector<float>>(lanes_as(uint32_t{}, kAll) << 16);
  } else if constexpr (std::is_same_v<Stored, F16Bits>) {
    const Vector<int32_t> bits = lanes_as(int32_t{}, kAll);
    const Vector<int32_t> magnitude = bits & 0x7fff;
    const Vector<int32_t> normal = (magnitude << 13) + ((127 - 15) << 23);
    const auto subnormal = reinterpret_cast<Vector<int32_t>>(
        __builtin_convertvector(magnitude, Vector<float>) * 0x1p-24F);
    const Vector<int32_t> finite = magnitude < 0x400 ? subnormal : normal;
    const Vector<int32_t> size = magnitude < 0x7c00 ? finite : normal | 0x7f800000;
    return reinterpret_cast<Vector<float>>(size | (bits >> 15) << 31);
  } else if constexpr (std::is_same_v<Stored, T>) {
    return lanes_as(T{}, kAll);
  } else {
    return __builtin_convertvector(lanes_as(int32_t{}, kAll), Vector<T>);
  }
}

template <typename T, typename Stored>
Vector<T> LoadWidened(const Stored* from) {
  if constexpr (std::is_same_v<Stored, T>) return LoadVector(from);
  return WidenEach<T>([&](size_t lane) { return from[lane]; });
}

template <typename T, typename Stored>
T WidenOne(Stored value) {
  return WidenEach<T>([&](size_t /*lane*/) { return value; })[0];
}

}  // namespace assay::cpu
