#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#pragma GCC visibility push(default)
namespace assay {

enum class ElementType : uint8_t {
  kBool,
  kI8,
  kI16,
  kI32,
  kI64,
  kU8,
  kU16,
  kU32,
  kU64,
  kF16,
  kBF16,
  kF32,
  kF64,
  kC64,
  kC128,
  // The narrow types. In host memory each element takes a byte, and is in its low bits.
  kI2,
  kI4,
  kU2,
  kU4,
  kF4E2M1FN,
  kF6E2M3FN,
  kF6E3M2FN,
  kF8E3M4,
  kF8E4M3,
  kF8E4M3FN,
  kF8E4M3FNUZ,
  kF8E4M3B11FNUZ,
  kF8E5M2,
  kF8E5M2FNUZ,
  kF8E5M3FNU,
  kF8E8M0FNU,
};

enum class ElementKind : uint8_t { kBool, kSigned, kUnsigned, kFloat, kComplex };

// What a float format has of the things that IEEE 754's all have. With no infinity, its top
// exponent holds ordinary numbers, and its NaN is the code of -0 if that is free, or else the
// greatest code.
struct FloatFeatures {
  bool infinity = true;
  bool nan = true;
  bool negative_zero = true;
  bool sign = true;
  bool zero = true;  // And subnormal numbers.
};

inline constexpr FloatFeatures kFiniteOrNan = {.infinity = false};
inline constexpr FloatFeatures kOnlyFinite = {.infinity = false, .nan = false};
inline constexpr FloatFeatures kOneZero = {.infinity = false, .negative_zero = false};
inline constexpr FloatFeatures kNoSign = {.infinity = false, .negative_zero = false, .sign = false};
inline constexpr FloatFeatures kOnlyPowers = {
    .infinity = false, .negative_zero = false, .sign = false, .zero = false};

struct ElementInfo {
  ElementType type;
  ElementKind kind;
  std::string_view name;       // In case ids and on the command line.
  std::string_view mlir_name;  // In StableHLO text.
  int bytes;
  int exponent_bits = 0;  // Of a float, or of each part of a complex number.
  int fraction_bits = 0;  // Likewise. The implicit leading bit is not counted.
  int bits = 8 * bytes;
  int bias = (1 << exponent_bits) / 2 - 1;
  FloatFeatures has = {};
};

// In the order of ElementType.
// clang-format off
inline constexpr std::array<ElementInfo, 31> kAllElementTypes = {{
    {ElementType::kBool, ElementKind::kBool, "bool", "i1", 1, 0, 0, 1},
    {ElementType::kI8, ElementKind::kSigned, "i8", "i8", 1},
    {ElementType::kI16, ElementKind::kSigned, "i16", "i16", 2},
    {ElementType::kI32, ElementKind::kSigned, "i32", "i32", 4},
    {ElementType::kI64, ElementKind::kSigned, "i64", "i64", 8},
    {ElementType::kU8, ElementKind::kUnsigned, "u8", "ui8", 1},
    {ElementType::kU16, ElementKind::kUnsigned, "u16", "ui16", 2},
    {ElementType::kU32, ElementKind::kUnsigned, "u32", "ui32", 4},
    {ElementType::kU64, ElementKind::kUnsigned, "u64", "ui64", 8},
    {ElementType::kF16, ElementKind::kFloat, "f16", "f16", 2, 5, 10},
    {ElementType::kBF16, ElementKind::kFloat, "bf16", "bf16", 2, 8, 7},
    {ElementType::kF32, ElementKind::kFloat, "f32", "f32", 4, 8, 23},
    {ElementType::kF64, ElementKind::kFloat, "f64", "f64", 8, 11, 52},
    {ElementType::kC64, ElementKind::kComplex, "c64", "complex<f32>", 8, 8, 23},
    {ElementType::kC128, ElementKind::kComplex, "c128", "complex<f64>", 16, 11, 52},
    {ElementType::kI2, ElementKind::kSigned, "i2", "i2", 1, 0, 0, 2},
    {ElementType::kI4, ElementKind::kSigned, "i4", "i4", 1, 0, 0, 4},
    {ElementType::kU2, ElementKind::kUnsigned, "u2", "ui2", 1, 0, 0, 2},
    {ElementType::kU4, ElementKind::kUnsigned, "u4", "ui4", 1, 0, 0, 4},
    {ElementType::kF4E2M1FN, ElementKind::kFloat, "f4e2m1fn", "f4E2M1FN", 1, 2, 1, 4, 1, kOnlyFinite},
    {ElementType::kF6E2M3FN, ElementKind::kFloat, "f6e2m3fn", "f6E2M3FN", 1, 2, 3, 6, 1, kOnlyFinite},
    {ElementType::kF6E3M2FN, ElementKind::kFloat, "f6e3m2fn", "f6E3M2FN", 1, 3, 2, 6, 3, kOnlyFinite},
    {ElementType::kF8E3M4, ElementKind::kFloat, "f8e3m4", "f8E3M4", 1, 3, 4, 8, 3},
    {ElementType::kF8E4M3, ElementKind::kFloat, "f8e4m3", "f8E4M3", 1, 4, 3, 8, 7},
    {ElementType::kF8E4M3FN, ElementKind::kFloat, "f8e4m3fn", "f8E4M3FN", 1, 4, 3, 8, 7, kFiniteOrNan},
    {ElementType::kF8E4M3FNUZ, ElementKind::kFloat, "f8e4m3fnuz", "f8E4M3FNUZ", 1, 4, 3, 8, 8, kOneZero},
    {ElementType::kF8E4M3B11FNUZ, ElementKind::kFloat, "f8e4m3b11fnuz", "f8E4M3B11FNUZ", 1, 4, 3, 8, 11, kOneZero},
    {ElementType::kF8E5M2, ElementKind::kFloat, "f8e5m2", "f8E5M2", 1, 5, 2, 8, 15},
    {ElementType::kF8E5M2FNUZ, ElementKind::kFloat, "f8e5m2fnuz", "f8E5M2FNUZ", 1, 5, 2, 8, 16, kOneZero},
    {ElementType::kF8E5M3FNU, ElementKind::kFloat, "f8e5m3fnu", "f8E5M3FNU", 1, 5, 3, 8, 15, kNoSign},
    {ElementType::kF8E8M0FNU, ElementKind::kFloat, "f8e8m0fnu", "f8E8M0FNU", 1, 8, 0, 8, 127, kOnlyPowers},
}};
// clang-format on

// Those that are not narrow.
inline constexpr auto kElementTypes = [] {
  std::array<ElementInfo, static_cast<size_t>(ElementType::kI2)> types{};
  for (size_t i = 0; i < types.size(); ++i) types[i] = kAllElementTypes[i];
  return types;
}();

constexpr const ElementInfo& Info(ElementType type) {
  return kAllElementTypes[static_cast<size_t>(type)];
}
constexpr std::string_view Name(ElementType type) { return Info(type).name; }
constexpr size_t ByteWidth(ElementType type) { return static_cast<size_t>(Info(type).bytes); }
constexpr int BitWidth(ElementType type) { return Info(type).bits; }

constexpr bool IsSigned(ElementType type) { return Info(type).kind == ElementKind::kSigned; }
constexpr bool IsUnsigned(ElementType type) { return Info(type).kind == ElementKind::kUnsigned; }
constexpr bool IsInteger(ElementType type) { return IsSigned(type) || IsUnsigned(type); }
constexpr bool IsFloat(ElementType type) { return Info(type).kind == ElementKind::kFloat; }
constexpr bool IsComplex(ElementType type) { return Info(type).kind == ElementKind::kComplex; }
constexpr bool IsInexact(ElementType type) { return IsFloat(type) || IsComplex(type); }
// An integer of under 8 bits, or a float of under 16.
constexpr bool IsNarrow(ElementType type) { return type >= ElementType::kI2; }

// The first type of this kind and size that is not narrow, if there is one.
constexpr std::optional<ElementType> FindElementType(ElementKind kind, size_t bytes) {
  for (const ElementInfo& info : kElementTypes) {
    if (info.kind == kind && ByteWidth(info.type) == bytes) return info.type;
  }
  return std::nullopt;
}

// The type of each part of a complex number. Any other type is its own part.
constexpr ElementType PartType(ElementType type) {
  if (!IsComplex(type)) return type;
  return type == ElementType::kC64 ? ElementType::kF32 : ElementType::kF64;
}
constexpr int PartCount(ElementType type) { return IsComplex(type) ? 2 : 1; }

// The complex type whose parts are f32 or f64.
constexpr ElementType ComplexType(ElementType part) {
  return part == ElementType::kF64 ? ElementType::kC128 : ElementType::kC64;
}

// The least unsigned type that holds the bits of one part.
constexpr ElementType BitsType(ElementType type) {
  if (BitWidth(type) == 2) return ElementType::kU2;
  if (BitWidth(type) == 4) return ElementType::kU4;
  return FindElementType(ElementKind::kUnsigned, ByteWidth(PartType(type))).value_or(type);
}

}  // namespace assay
#pragma GCC visibility pop
