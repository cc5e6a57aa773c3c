#include "assay/core/base/option.h"

#include <cmath>

#include "assay/core/base/array_type.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay {

OptionValue ParseOptionValue(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  if (const auto integer = ParseInteger(text)) return *integer;
  if (const auto real = ParseDouble(text); real && std::isfinite(*real)) return *real;
  if (text.size() < 2) return std::string(text);
  const std::string_view inside = text.substr(1, text.size() - 2);
  if ((text.front() == '"' || text.front() == '\'') && text.back() == text.front())
    return std::string(inside);
  if (text.front() != '[' || text.back() != ']') return std::string(text);
  std::vector<int64_t> list;
  for (const std::string& piece : SplitList(inside)) {
    const auto integer = ParseInteger(piece);
    if (!integer) Invalid("'{}' in the list {} is not an integer", piece, text);
    list.push_back(*integer);
  }
  return list;
}

std::string ToString(const OptionValue& value) {
  struct Formatter {
    std::string operator()(const std::string& text) const {
      const bool plain = !text.starts_with('[') && ParseOptionValue(text) == OptionValue(text);
      return plain ? text : '"' + text + '"';
    }
    std::string operator()(int64_t integer) const { return std::to_string(integer); }
    std::string operator()(const Dims& list) const { return ToString(list); }
    std::string operator()(double real) const {
      const std::string text = fmt::format("{}", real);
      return ParseInteger(text) ? text + ".0" : text;
    }
    std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  };
  return std::visit(Formatter(), value);
}

}  // namespace assay
