#include "assay/core/ir/symbolic/pattern.h"

#include <algorithm>

#include "assay/core/base/fail.h"

namespace assay::ir {

std::optional<Pattern> Pattern::Of(const Type& type) {
  if (!type.is_tensor() || !type.bounds.empty()) return std::nullopt;
  Dims dims = type.array.dims;
  if (type.kind == Type::Kind::kSymbolic) std::ranges::replace(dims, kOpenDim, kAny);
  return Pattern{type.array.element,
                 type.is_ranked ? std::optional(std::move(dims)) : std::nullopt};
}

bool Pattern::Admits(const ArrayType& type) const {
  const auto admits = [](int64_t own, int64_t given) { return own == kAny || own == given; };
  return element == type.element && (!dims || std::ranges::equal(*dims, type.dims, admits));
}

bool IsSymbolic(const Type& type) {
  return (type.kind == Type::Kind::kSymbolic && type.bounds.empty()) ||
         std::ranges::any_of(type.elements, [](const Type& each) { return IsSymbolic(each); });
}

bool Admits(const Type& declared, const Type& actual) {
  if (declared.kind == Type::Kind::kTuple) {
    return actual.kind == Type::Kind::kTuple &&
           std::ranges::equal(declared.elements, actual.elements, Admits);
  }
  if (!declared.is_tensor() || !actual.has_storage()) return declared == actual;
  // An array stands for the integers of a quantized argument.
  if (actual.is_quantized() &&
      (!declared.is_quantized() || *declared.quantization != *actual.quantization))
    return false;
  const std::optional<Pattern> pattern = Pattern::Of(declared);
  return pattern && pattern->Admits(actual.array);
}

Type WithShape(const Type& declared, Dims dims) {
  return Type::Tensor(
      {.array = {declared.array.element, std::move(dims)}, .quantization = declared.quantization});
}

std::vector<ArrayType> ArgumentsAt(const Function& function, int64_t size) {
  std::vector<ArrayType> types;
  for (const Type& type : function.TypesOf(function.body.parameters)) {
    const std::optional<Pattern> pattern = Pattern::Of(type);
    if (!pattern) Invalid("a {} is not an array", type.ToString());
    types.push_back({pattern->element, pattern->dims.value_or(Dims{size})});
    std::ranges::replace(types.back().dims, Pattern::kAny, size);
  }
  return types;
}

}  // namespace assay::ir
