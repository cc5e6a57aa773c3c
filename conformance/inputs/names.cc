#include "assay/conformance/inputs/names.h"

#include <algorithm>

#include "assay/core/base/text.h"

namespace assay::inputs {
namespace {

std::string_view WithoutLeadingZeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

std::string_view NormalPart(std::string_view part) {
  // JAX writes the second for a child of a pytree node that does not name its children.
  for (const std::string_view prefix : {"arr_", "flat index "}) {
    if (part.starts_with(prefix) && IsNumber(part.substr(prefix.size())))
      part.remove_prefix(prefix.size());
  }
  return IsNumber(part) ? WithoutLeadingZeros(part) : part;
}

// Takes a run of digits, or else one character.
std::string_view TakeToken(std::string_view& text) {
  const size_t digits = std::ranges::find_if_not(text, IsDigit) - text.begin();
  const std::string_view token = text.substr(0, std::max<size_t>(digits, 1));
  text.remove_prefix(token.size());
  return token;
}

}  // namespace

NameParts SplitName(std::string_view name) {
  NameParts parts;
  while (!name.empty()) {
    const size_t end = std::min(name.find_first_of("[]<>'\"./"), name.size());
    if (end > 0) parts.emplace_back(NormalPart(name.substr(0, end)));
    name.remove_prefix(std::min(end + 1, name.size()));
  }
  return parts;
}

bool IsNumber(std::string_view part) { return !part.empty() && std::ranges::all_of(part, IsDigit); }

bool NaturalLess(std::string_view a, std::string_view b) {
  std::string_view rest_of_a = a;
  std::string_view rest_of_b = b;
  while (!rest_of_a.empty() && !rest_of_b.empty()) {
    std::string_view left = TakeToken(rest_of_a);
    std::string_view right = TakeToken(rest_of_b);
    if (IsNumber(left) && IsNumber(right)) {
      left = WithoutLeadingZeros(left);
      right = WithoutLeadingZeros(right);
      if (left.size() != right.size()) return left.size() < right.size();
    }
    if (left != right) return left < right;
  }
  if (rest_of_a.empty() != rest_of_b.empty()) return rest_of_a.empty();
  return a < b;  // "01" and "1" must have some order.
}

}  // namespace assay::inputs
