#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <mutex>

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay {
namespace {

struct FlagRegistry {
  std::mutex mutex;
  std::map<std::string_view, const AnyFlag*> flags;
  std::map<std::string_view, OptionValue> set_in_code;
};

FlagRegistry& Registry() {
  static auto* const registry = new FlagRegistry;  // Never destroyed: threads may outlive main.
  return *registry;
}

std::string VariableOf(const AnyFlag& flag) {
  std::string variable = "ASSAY_";
  for (const unsigned char c : flag.name) variable += static_cast<char>(std::toupper(c));
  return variable;
}

void RequireFit(const AnyFlag& flag, const OptionValue& value, const std::string& place) {
  const auto require = [&](bool fits, std::string_view wanted) {
    if (!fits) Invalid("{} must be {}, not {}", place, wanted, Printable(ToString(value)));
  };
  const auto* const count = std::get_if<int64_t>(&value);
  switch (flag.type) {
    case AnyFlag::Type::kBool:
      return require(std::holds_alternative<bool>(value), "true or false");
    case AnyFlag::Type::kCount:
      return require(count != nullptr && *count > 0, "a whole number from 1 up");
    case AnyFlag::Type::kText:
      return require(std::holds_alternative<std::string>(value), "a string");
  }
}

OptionValue ParseFlag(const AnyFlag& flag, std::string_view text) {
  if (flag.type == AnyFlag::Type::kText) return std::string(text);
  const std::string word = Lowercase(Trim(text));
  if (flag.type == AnyFlag::Type::kBool) {
    if (word == "1" || word == "on" || word == "yes") return true;
    if (word == "0" || word == "off" || word == "no") return false;
  }
  OptionValue value = ParseOptionValue(word);
  RequireFit(flag, value, VariableOf(flag));
  return value;
}

const AnyFlag& FlagNamed(std::string_view name) {
  const std::lock_guard lock(Registry().mutex);
  const auto found = Registry().flags.find(name);
  if (found == Registry().flags.end())
    Invalid("{}", UnknownName("flag", name, Keys(Registry().flags)));
  return *found->second;
}

}  // namespace

FlagRegistration::FlagRegistration(const AnyFlag& flag) {
  const std::lock_guard lock(Registry().mutex);
  Registry().flags[flag.name] = &flag;
}

std::optional<OptionValue> AnyFlag::Find() const {
  {
    const std::lock_guard lock(Registry().mutex);
    const auto found = Registry().set_in_code.find(name);
    if (found != Registry().set_in_code.end()) return found->second;
  }
  const char* const text = std::getenv(VariableOf(*this).c_str());
  if (text == nullptr || (type != Type::kText && Trim(text).empty())) return std::nullopt;
  return ParseFlag(*this, text);
}

OptionValue AnyFlag::Value() const { return Find().value_or(ParseFlag(*this, default_text)); }

std::string AnyFlag::Source() const {
  const std::lock_guard lock(Registry().mutex);
  return Registry().set_in_code.contains(name) ? fmt::format("the flag {}", name)
                                               : VariableOf(*this);
}

void SetFlag(std::string_view name, const OptionValue& value) {
  const AnyFlag& flag = FlagNamed(name);
  RequireFit(flag, value, fmt::format("the flag {}", name));
  const std::lock_guard lock(Registry().mutex);
  Registry().set_in_code[flag.name] = value;
}

void ResetFlag(std::string_view name) {
  const AnyFlag& flag = FlagNamed(name);
  const std::lock_guard lock(Registry().mutex);
  Registry().set_in_code.erase(flag.name);
}

FlagInfo GetFlag(std::string_view name) {
  const AnyFlag& flag = FlagNamed(name);
  return {std::string(name),      VariableOf(flag),
          std::string(flag.help), ParseFlag(flag, flag.default_text),
          flag.Value(),           flag.Find().has_value()};
}

std::vector<FlagInfo> ListFlags() {
  std::unique_lock lock(Registry().mutex);
  const std::vector<std::string> names = Keys(Registry().flags);
  lock.unlock();
  std::vector<FlagInfo> flags;
  std::ranges::transform(names, std::back_inserter(flags), GetFlag);
  return flags;
}

}  // namespace assay
