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
};

enum class ElementKind : uint8_t { kBool, kSigned, kUnsigned, kFloat, kComplex };

struct ElementInfo {
  ElementType type;
  ElementKind kind;
  std::string_view name;       // In case ids and on the command line.
  std::string_view mlir_name;  // In StableHLO text.
  int bytes;
  int exponent_bits = 0;  // Of a float, or of each part of a complex number.
  int fraction_bits = 0;  // Likewise. The implicit leading bit is not counted.
};

inline constexpr std::array<ElementInfo, 15> kElementTypes = {{
    {ElementType::kBool, ElementKind::kBool, "bool", "i1", 1},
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
}};

constexpr const ElementInfo& Info(ElementType type) {
  return kElementTypes[static_cast<size_t>(type)];
}
constexpr std::string_view Name(ElementType type) { return Info(type).name; }
constexpr size_t ByteWidth(ElementType type) { return static_cast<size_t>(Info(type).bytes); }
constexpr int BitWidth(ElementType type) {
  return type == ElementType::kBool ? 1 : 8 * Info(type).bytes;
}

constexpr bool IsSigned(ElementType type) { return Info(type).kind == ElementKind::kSigned; }
constexpr bool IsUnsigned(ElementType type) { return Info(type).kind == ElementKind::kUnsigned; }
constexpr bool IsInteger(ElementType type) { return IsSigned(type) || IsUnsigned(type); }
constexpr bool IsFloat(ElementType type) { return Info(type).kind == ElementKind::kFloat; }
constexpr bool IsComplex(ElementType type) { return Info(type).kind == ElementKind::kComplex; }
constexpr bool IsInexact(ElementType type) { return IsFloat(type) || IsComplex(type); }

// The first type of this kind and size, if there is one.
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

// The unsigned type that holds the bits of one part.
constexpr ElementType BitsType(ElementType type) {
  return FindElementType(ElementKind::kUnsigned, ByteWidth(PartType(type))).value_or(type);
}

}  // namespace assay
#pragma GCC visibility pop
