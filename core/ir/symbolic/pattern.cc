#include "assay/core/ir/symbolic/pattern.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::ir {
namespace {

constexpr std::string_view kOpening = "tensor<";

bool IsSymbolicText(std::string_view text) {
  return text.starts_with(kOpening) && text.find_first_of("?*") != std::string_view::npos &&
         text.find("bounds") == std::string_view::npos;
}

}  // namespace

std::optional<Pattern> Pattern::Of(const Type& type) {
  if (type.is_array()) return Pattern{type.array.element, type.array.dims};
  if (!IsSymbolicText(type.text)) return std::nullopt;
  std::string text = type.text.substr(kOpening.size(), type.text.size() - kOpening.size() - 1);
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  std::string_view rest = text;
  Dims dims;
  const bool ranked = !rest.starts_with("*x");
  if (!ranked) rest.remove_prefix(2);
  while (ranked && rest.find_first_of("?0123456789") == 0) {
    const size_t end = rest.find('x');
    const std::optional<int64_t> dim = rest[0] == '?' ? kAny : ParseInteger(rest.substr(0, end));
    if (!dim || end == std::string_view::npos) return std::nullopt;
    dims.push_back(*dim);
    rest.remove_prefix(end + 1);
  }
  const auto* const info = std::ranges::find(kElementTypes, rest, &ElementInfo::mlir_name);
  if (info == kElementTypes.end()) return std::nullopt;
  return Pattern{info->type, ranked ? std::optional(std::move(dims)) : std::nullopt};
}

bool Pattern::Admits(const ArrayType& type) const {
  const auto admits = [](int64_t own, int64_t given) { return own == kAny || own == given; };
  return element == type.element && (!dims || std::ranges::equal(*dims, type.dims, admits));
}

bool IsSymbolic(const Type& type) {
  return IsSymbolicText(type.text) ||
         std::ranges::any_of(type.elements, [](const Type& each) { return IsSymbolic(each); });
}

bool Admits(const Type& declared, const Type& actual) {
  if (declared.kind == Type::Kind::kTuple) {
    return actual.kind == Type::Kind::kTuple &&
           std::ranges::equal(declared.elements, actual.elements, Admits);
  }
  if (declared.kind != Type::Kind::kOpaque || !actual.is_array()) return declared == actual;
  const std::optional<Pattern> pattern = Pattern::Of(declared);
  return pattern && pattern->Admits(actual.array);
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
