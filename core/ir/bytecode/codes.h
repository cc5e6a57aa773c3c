// The numbers that attributes and types start with, in MLIR's builtin dialect and in VHLO.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "assay/core/ir/attribute.h"

namespace assay::ir::bytecode {

enum class Dialect : uint8_t { kBuiltin, kVhlo, kShardy, kOther };
inline constexpr std::array<std::string_view, 3> kDialectNames = {"builtin", "vhlo", "sdy"};

enum class ShardyAttribute : uint8_t {
  kManualAxes,
  kMeshAxis,
  kMesh,
  kPartOfAxis,
  kAxis,
  kDimension,
  kSharding,
  kShardings,
  kUnreducedSharding = 15,
  kUnreducedShardings,
};

enum class BuiltinAttribute : uint8_t {
  kList = 0,
  kDictionary = 1,
  kString = 2,
  kSymbol = 4,
  kUnit = 7,
  kInteger = 8,
  kFloat = 9,
  kCallSiteLocation = 10,
  kFileLocation = 11,
  kFusedLocation = 12,
  kFusedLocationWithMetadata = 13,
  kNameLocation = 14,
  kUnknownLocation = 15,
  kResource = 16,
  kTensor = 18,
  kFileRange = 22,
};

enum class BuiltinType : uint8_t { kInteger = 0, kComplex = 9, kTensor = 13, kTuple = 15 };

enum class VhloAttribute : uint8_t {
  kList = 1,
  kBool = 2,
  kDictionary = 6,
  kFloat = 8,
  kInteger = 9,
  kAlias = 10,
  kString = 14,
  kTensor = 15,
  kType = 17,
  kBounds = 18,
  kAccuracy = 20,
  kPartOfAxis,
  kAxis,
  kGroupsAlongAxes,
  kMeshAxis,
  kMesh,
};

enum class VhloType : uint8_t {
  kComplex = 1,
  kFunction = 8,
  kTensor = 20,
  kBoundedTensor = 21,
  kToken = 22,
  kTuple = 23,
  kQuantized = 24,
  kUnrankedTensor = 25,
  kQuantizedByAxis = 30,
  kFuture = 42,
};

// The flag of a quantized type that is stored in signed integers.
inline constexpr uint64_t kSignedStorage = 1;

struct ScalarCode {
  std::string_view name;
  int bits;
  int vhlo;
  int since = 0;     // The minor version of StableHLO 1 that brought it.
  int builtin = -1;  // Integers share one code there.
};

inline constexpr auto kScalarCodes = std::to_array<ScalarCode>({
    {"i1", 1, 0},
    {"bf16", 16, 2, 0, 3},
    {"f16", 16, 3, 0, 4},
    {"f32", 32, 4, 0, 5},
    {"f64", 64, 5, 0, 6},
    {"f8E4M3FN", 8, 6},
    {"f8E5M2", 8, 7},
    {"index", 64, 9, 0, 1},
    {"i4", 4, 10},
    {"i8", 8, 11},
    {"i16", 16, 12},
    {"i32", 32, 13},
    {"i64", 64, 14},
    {"ui4", 4, 15},
    {"ui8", 8, 16},
    {"ui16", 16, 17},
    {"ui32", 32, 18},
    {"ui64", 64, 19},
    {"f8E4M3FNUZ", 8, 27},
    {"f8E5M2FNUZ", 8, 28},
    {"f8E4M3B11FNUZ", 8, 29},
    {"i2", 2, 31, 2},
    {"ui2", 2, 32, 2},
    {"none", 0, 33, 6, 12},
    {"tf32", 19, 34, 6},
    {"f8E4M3", 8, 35, 7},
    {"f8E3M4", 8, 36, 7},
    {"f4E2M1FN", 4, 37, 8},
    {"f6E2M3FN", 6, 38, 8},
    {"f6E3M2FN", 6, 39, 8},
    {"f8E8M0FNU", 8, 40, 8},
    {"f8E5M3FNU", 8, 43, 25},
});

// Null if no scalar has this name, or this code.
template <typename Key>
constexpr const ScalarCode* FindScalar(Key ScalarCode::* field,
                                       const std::type_identity_t<Key>& key) {
  const auto* const found = std::ranges::find(kScalarCodes, key, field);
  return found == kScalarCodes.end() ? nullptr : found;
}

constexpr bool IsIntegerName(std::string_view scalar) {
  return scalar.starts_with('i') || scalar.starts_with("ui");
}

// A builtin integer type is its width, and then two bits that are this or zero.
inline constexpr uint64_t kUnsignedMark = 2;

// An enum of VHLO's: its code, and then the number of one of its cases.
struct EnumCode {
  std::string_view tag;
  int code;
  std::array<std::string_view, 6> cases;
};

// StableHLO's text has a plain number for the API version.
inline constexpr std::string_view kApiVersionTag = "api_version";

inline constexpr auto kEnumCodes = std::to_array<EnumCode>({
    {"comparison_direction", 3, {"EQ", "NE", "GE", "GT", "LE", "LT"}},
    {"comparison_type", 4, {"NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"}},
    {kApiVersionTag, 5, {"0", "1", "2", "3", "4"}},
    {"fft_type", 7, {"FFT", "IFFT", "RFFT", "IRFFT"}},
    {"precision", 11, {"DEFAULT", "HIGH", "HIGHEST"}},
    {"rng_algorithm", 12, {"DEFAULT", "THREE_FRY", "PHILOX"}},
    {"rng_distribution", 13, {"", "UNIFORM", "NORMAL"}},
    {"transpose", 16, {"TRANSPOSE_INVALID", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"}},
    {kAccuracyModeTag, 19, {"DEFAULT", "HIGHEST", "TOLERANCE"}},
});

inline constexpr std::string_view kAliasTag = "stablehlo.output_operand_alias";
inline constexpr std::string_view kAccuracyTag = "stablehlo.result_accuracy";

}  // namespace assay::ir::bytecode
