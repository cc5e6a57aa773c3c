#include "assay/core/ir/symbolic/assertion.h"

#include "assay/core/base/text.h"

namespace assay::ir {

Attributes AssertionAttributes(std::string message) {
  return {{"call_target_name", Attribute::String(std::string(kShapeAssertion))},
          {"error_message", Attribute::String(std::move(message))},
          {"has_side_effect", Attribute::Bool(true)}};
}

std::string FillMessage(std::string_view message, const Dims& values) {
  constexpr size_t kLongestField = 8;
  std::string text;
  while (!message.empty()) {
    const size_t end =
        message[0] == '{' ? message.substr(0, kLongestField).find('}') : std::string_view::npos;
    const int64_t place =
        end == std::string_view::npos ? -1 : ParseInteger(message.substr(1, end - 1)).value_or(-1);
    if (place >= 0 && place < std::ssize(values)) {
      text += std::to_string(values[place]);
      message.remove_prefix(end + 1);
    } else {
      text += message[0];
      message.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace assay::ir
