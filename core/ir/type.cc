#include "assay/core/ir/type.h"

#include <algorithm>
#include <cmath>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::ir {
namespace {

constexpr int kWidestStorage = 32;  // As in MLIR.

std::string Commas(const Types& types) {
  std::string text;
  for (const Type& type : types) text += (text.empty() ? "" : ", ") + type.ToString();
  return text;
}

std::pair<int64_t, int64_t> RangeOf(ElementType storage) {
  if (!IsInteger(storage) || BitWidth(storage) > kWidestStorage) {
    Invalid("a quantized type must be stored as an integer of up to {} bits, and not as {}",
            kWidestStorage, Info(storage).mlir_name);
  }
  const int64_t count = int64_t{1} << BitWidth(storage);
  return IsSigned(storage) ? std::pair(-count / 2, count / 2 - 1)
                           : std::pair(int64_t{0}, count - 1);
}

// MLIR wants a point in every float.
std::string ParameterText(double scale, int64_t zero_point) {
  std::string text = fmt::format("{}", scale);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return zero_point == 0 ? text : fmt::format("{}:{}", text, zero_point);
}

std::string DimText(int64_t dim) { return IsSymbolicDim(dim) ? "?" : std::to_string(dim); }

std::string TensorText(const TensorParts& parts) {
  std::string text = parts.is_ranked ? "tensor<" : "tensor<*x";
  for (const int64_t dim : parts.array.dims) text += DimText(dim) + "x";
  text += parts.quantization ? parts.quantization->ToString()
                             : std::string(Info(parts.array.element).mlir_name);
  if (parts.bounds.empty()) return text + ">";
  std::vector<std::string> bounds;
  std::ranges::transform(parts.bounds, std::back_inserter(bounds), DimText);
  return fmt::format("{}, #stablehlo.bounds<{}>>", text, Join(bounds, ", "));
}

void ValidateAxis(const Quantization& quantization, const Dims& dims) {
  if (!quantization.axis) return;
  const int64_t axis = *quantization.axis;
  if (axis >= std::ssize(dims))
    Invalid("a tensor of rank {} cannot be quantized along dimension {}", dims.size(), axis);
  if (dims[axis] != kOpenDim && dims[axis] != std::ssize(quantization.scales)) {
    Invalid("dimension {} has the size {}, but the type has {}", axis, dims[axis],
            Count(std::ssize(quantization.scales), "scale"));
  }
}

void ValidateBounds(const Dims& bounds, const Dims& dims) {
  const auto fits = [](int64_t bound, int64_t dim) {
    return bound == kOpenDim || (bound >= 0 && dim == kOpenDim);
  };
  if (!bounds.empty() && !std::ranges::equal(bounds, dims, fits))
    Invalid("there must be one bound for each dimension, and ? for each static one");
}

}  // namespace

Quantization Quantization::PerTensor(ElementType storage, ElementType expressed, double scale,
                                     int64_t zero_point) {
  const auto [least, most] = RangeOf(storage);
  return {storage, expressed, least, most, std::nullopt, {scale}, {zero_point}};
}

Quantization Quantization::PerAxis(ElementType storage, ElementType expressed, int64_t axis,
                                   std::vector<double> scales, Dims zero_points) {
  const auto [least, most] = RangeOf(storage);
  return {storage, expressed, least, most, axis, std::move(scales), std::move(zero_points)};
}

void Quantization::Validate() const {
  const auto [lowest, highest] = RangeOf(storage);
  if (!IsFloat(expressed))
    Invalid("a quantized type must express floats, and not {}", Info(expressed).mlir_name);
  if (least < lowest || least >= most || most > highest)
    Invalid("{}:{} is not a range of {}", least, most, Info(storage).mlir_name);
  if (scales.size() != zero_points.size() || (!axis && scales.size() != 1) || axis.value_or(0) < 0)
    Invalid("a quantized type needs one scale, or else a dimension and a list of scales");
  for (const double scale : scales) {
    if (!(scale > 0) || std::isinf(scale))
      Invalid("the scale {} must be positive and finite", scale);
  }
  for (const int64_t zero_point : zero_points) {
    if (zero_point < least || zero_point > most)
      Invalid("the zero point {} must be from {} to {}", zero_point, least, most);
  }
}

bool Quantization::HasBaselineOf(const Quantization& other) const {
  return storage == other.storage && expressed == other.expressed && least == other.least &&
         most == other.most && axis == other.axis;
}

std::string Quantization::ToString() const {
  std::string text = fmt::format("!quant.uniform<{}", Name(storage));
  if (std::pair(least, most) != RangeOf(storage)) text += fmt::format("<{}:{}>", least, most);
  text += fmt::format(":{}", Info(expressed).mlir_name);
  std::vector<std::string> parameters;
  std::ranges::transform(scales, zero_points, std::back_inserter(parameters), ParameterText);
  if (!axis) return fmt::format("{}, {}>", text, Join(parameters, ","));
  return fmt::format("{}:{}, {{{}}}>", text, *axis, Join(parameters, ","));
}

Type Type::Tensor(TensorParts parts) {
  ArrayType least = parts.array;
  std::ranges::replace(least.dims, kOpenDim, 1);
  least.Validate();
  ValidateBounds(parts.bounds, parts.array.dims);
  if (parts.quantization) {
    parts.quantization->Validate();
    parts.array.element = parts.quantization->storage;
    if (parts.is_ranked) ValidateAxis(*parts.quantization, parts.array.dims);
  }
  Type type;
  if (!parts.is_ranked || IsSymbolic(parts.array.dims)) {
    type.kind = Kind::kSymbolic;
  } else {
    type.kind = parts.quantization ? Kind::kQuantized : Kind::kArray;
    parts.bounds.clear();
  }
  static_cast<TensorParts&>(type) = std::move(parts);
  return type;
}

Type Type::Quantized(Dims dims, Quantization quantization) {
  return Tensor({.array = {.dims = std::move(dims)},
                 .quantization = std::make_shared<const Quantization>(std::move(quantization))});
}

Type Type::Tuple(std::vector<Type> elements) {
  Type type;
  type.kind = Kind::kTuple;
  type.elements = std::move(elements);
  return type;
}

Type Type::Future(std::vector<Type> elements) {
  Type type = Tuple(std::move(elements));
  type.kind = Kind::kFuture;
  return type;
}

Type Type::Token() {
  Type type = Opaque("!stablehlo.token");
  type.kind = Kind::kToken;
  return type;
}

Type Type::Opaque(std::string text) {
  Type type;
  type.kind = Kind::kOpaque;
  type.text = std::move(text);
  return type;
}

ArrayType Type::Expressed() const {
  return {is_quantized() ? quantization->expressed : array.element, array.dims};
}

const Type* Type::FindUnsized() const {
  for (const Type& element : elements) {
    if (const Type* const found = element.FindUnsized()) return found;
  }
  return kind == Kind::kSymbolic || kind == Kind::kOpaque ? this : nullptr;
}

std::string Type::ToString() const {
  if (is_tensor()) return TensorText(*this);
  if (kind == Kind::kFuture) return "!stablehlo.future<" + Commas(elements) + ">";
  return kind == Kind::kTuple ? "tuple<" + Commas(elements) + ">" : text;
}

bool Type::operator==(const Type& other) const {
  const bool are_quantized_alike =
      quantization == other.quantization ||
      (quantization && other.quantization && *quantization == *other.quantization);
  return kind == other.kind && array == other.array && is_ranked == other.is_ranked &&
         bounds == other.bounds && are_quantized_alike && elements == other.elements &&
         text == other.text;
}

std::string ToString(const Types& types) { return "(" + Commas(types) + ")"; }

}  // namespace assay::ir
