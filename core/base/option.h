#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
namespace assay {

// A value that PJRT can name: a create option, a compile option or an attribute.
using OptionValue = std::variant<std::string, int64_t, std::vector<int64_t>, double, bool>;
using Options = std::map<std::string, OptionValue, std::less<>>;

// Reads a value typed on a command line: true, 8, 0.5, [1, 2], and otherwise a string. Quotes
// force a string.
OptionValue ParseOptionValue(std::string_view text);

// The inverse of ParseOptionValue.
std::string ToString(const OptionValue& value);

}  // namespace assay
#pragma GCC visibility pop
