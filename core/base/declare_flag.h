// Declaring a flag, beside the code that reads it:
//
//   ASSAY_FLAG(int64_t, kRetries, "retries", "3", "How often to try again");
//   ... kRetries.Get() ...
//
// A plugin has its own copy of the flags that it links, so only the environment reaches those.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "assay/core/base/flags.h"

namespace assay {

// It is a constant, so it can be read while the program's static objects are still being made.
struct AnyFlag {
  enum class Type { kBool, kCount, kText };

  // What has been set, in code or else in the environment.
  std::optional<OptionValue> Find() const;
  OptionValue Value() const;
  // Where the value is from, for messages: "ASSAY_RETRIES" or "the flag retries".
  std::string Source() const;

  Type type;
  std::string_view name;
  std::string_view default_text;
  std::string_view help;
};

// T is bool, std::string, or int64_t for a number from 1 up.
template <typename T>
struct Flag : AnyFlag {
  static constexpr Type kType = std::is_same_v<T, bool>      ? Type::kBool
                                : std::is_same_v<T, int64_t> ? Type::kCount
                                                             : Type::kText;

  T Get() const { return std::get<T>(Value()); }
  std::optional<T> IfSet() const {
    const std::optional<OptionValue> value = Find();
    return value ? std::optional(std::get<T>(*value)) : std::nullopt;
  }
};

struct FlagRegistration {
  explicit FlagRegistration(const AnyFlag& flag);
};

#define ASSAY_FLAG(type, variable, ...)                                              \
  constexpr ::assay::Flag<type> variable{{::assay::Flag<type>::kType, __VA_ARGS__}}; \
  const ::assay::FlagRegistration variable##Registration(variable)

}  // namespace assay
