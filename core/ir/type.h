// The type of a value.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "assay/core/base/array_type.h"
#include "assay/core/base/symbolic_dim.h"

namespace assay::ir {

// How stored integers stand for floats: (stored - zero point) * scale.
struct Quantization {
  // For the whole of a tensor, with all the range of the storage type.
  static Quantization PerTensor(ElementType storage, ElementType expressed, double scale,
                                int64_t zero_point = 0);
  static Quantization PerAxis(ElementType storage, ElementType expressed, int64_t axis,
                              std::vector<double> scales, Dims zero_points);

  // Throws unless it meets the specification's constraints.
  void Validate() const;
  // Whether they differ only in their scales and zero points.
  bool HasBaselineOf(const Quantization& other) const;
  // "!quant.uniform<i8:f32, 0.5:-3>"
  std::string ToString() const;
  bool operator==(const Quantization&) const = default;

  ElementType storage = ElementType::kI8;
  ElementType expressed = ElementType::kF32;
  int64_t least = 0;  // Of the stored values.
  int64_t most = 0;
  std::optional<int64_t> axis;  // With one, each index along it has its own scale and zero point.
  std::vector<double> scales;
  Dims zero_points;
};

// A dimension that is written "?".
inline constexpr int64_t kOpenDim = kFirstSymbolicDim;

// The parts of a tensor type, as they are written.
struct TensorParts {
  ArrayType array;  // Of the storage type, if it is quantized.
  bool is_ranked = true;
  Dims bounds;  // None, or one for each dimension. That of a static one is kOpenDim.
  std::shared_ptr<const Quantization> quantization;
};

struct Type : TensorParts {
  enum class Kind : uint8_t {
    kArray,
    kQuantized,  // With a static shape.
    kSymbolic,   // With an open dimension or rank. It may be quantized too.
    kTuple,
    kFuture,  // What async_start gives. Its elements are what async_done will.
    kToken,
    kOpaque,  // Any other, such as f32, memref<2xf32> or tensor<2xindex>. It prints as it was read.
  };

  Type() = default;
  explicit(false) Type(ArrayType array) : TensorParts{std::move(array)} {}
  // Throws if the parts do not fit together.
  static Type Tensor(TensorParts parts);
  static Type Quantized(Dims dims, Quantization quantization);
  static Type Tuple(std::vector<Type> elements);
  static Type Future(std::vector<Type> elements);
  static Type Token();
  static Type Opaque(std::string text);

  bool is_array() const { return kind == Kind::kArray; }
  bool is_quantized() const { return is_tensor() && quantization != nullptr; }
  bool is_tensor() const { return kind <= Kind::kSymbolic; }
  // Whether a buffer of the type `array` holds it.
  bool has_storage() const { return kind <= Kind::kQuantized; }
  // The array of the floats that a quantized tensor stands for. Any other is its own.
  ArrayType Expressed() const;

  // The symbolic or opaque type that this is or holds, or null.
  const Type* FindUnsized() const;
  std::string ToString() const;
  bool operator==(const Type& other) const;

  Kind kind = Kind::kArray;
  std::vector<Type> elements;
  std::string text;  // An opaque type that is a quantized element has its `quantization` too.
};

using Types = std::vector<Type>;

// "(tensor<f32>, tensor<2xi1>)"
std::string ToString(const Types& types);

}  // namespace assay::ir
