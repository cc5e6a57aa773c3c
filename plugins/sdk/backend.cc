#include "assay/plugins/sdk/backend.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::sdk {

void Device::Call(const compiler::LibraryCall& /*call*/, std::span<Memory* const> /*buffers*/) {
  Unimplemented("the device {} offers a library call, but does not override Call", kind());
}

int64_t CreateOptions::Integer(const std::string& name, int64_t fallback, int64_t least,
                               int64_t most) {
  known_.push_back(name);
  const auto found = options_.find(name);
  if (found == options_.end()) return fallback;
  std::optional<int64_t> value;
  if (const auto* const number = std::get_if<int64_t>(&found->second)) value = *number;
  if (const auto* const text = std::get_if<std::string>(&found->second))
    value = ParseInteger(*text);
  if (!value || *value < least || *value > most) {
    Invalid("the option {} must be an integer from {} to {}, not {}", name, least, most,
            ToString(found->second));
  }
  return *value;
}

bool CreateOptions::Bool(const std::string& name, bool fallback) {
  known_.push_back(name);
  const auto found = options_.find(name);
  if (found == options_.end()) return fallback;
  if (found->second == OptionValue("true") || found->second == OptionValue("false"))
    return found->second == OptionValue("true");
  const auto* const value = std::get_if<bool>(&found->second);
  if (value == nullptr)
    Invalid("the option {} must be true or false, not {}", name, ToString(found->second));
  return *value;
}

std::string CreateOptions::Text(const std::string& name, const std::string& fallback) {
  known_.push_back(name);
  const auto found = options_.find(name);
  if (found == options_.end()) return fallback;
  const auto* const value = std::get_if<std::string>(&found->second);
  if (value == nullptr)
    Invalid("the option {} must be a string, not {}", name, ToString(found->second));
  return *value;
}

Options CreateOptions::Rest() {
  Options rest = options_;
  for (const std::string& name : known_) rest.erase(name);
  for (const auto& [name, value] : rest) known_.push_back(name);
  return rest;
}

void CreateOptions::RejectUnknown() const {
  for (const auto& [name, value] : options_) {
    if (std::ranges::find(known_, name) == known_.end())
      Invalid("{}", UnknownName("option", name, known_));
  }
}

}  // namespace assay::sdk
