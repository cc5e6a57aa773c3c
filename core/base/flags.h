// Assay's settings. Each has a type, and is read from the environment as ASSAY_<NAME> unless it has
// been set here. `assay flags` lists them. Any thread may call these.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "assay/core/base/option.h"

#pragma GCC visibility push(default)
namespace assay {

// Throws INVALID_ARGUMENT for an unknown name, or a value of the wrong type or range.
void SetFlag(std::string_view name, const OptionValue& value);

// Undoes SetFlag.
void ResetFlag(std::string_view name);

struct FlagInfo {
  std::string name;      // "jit_cache_size"
  std::string variable;  // "ASSAY_JIT_CACHE_SIZE"
  std::string help;
  OptionValue default_value;  // A bool, an integer or a string, as the flag is.
  OptionValue value;
  bool is_set = false;  // In code, or in the environment.
};

// Each throws INVALID_ARGUMENT, naming the variable, if the environment has a bad value.
FlagInfo GetFlag(std::string_view name);
std::vector<FlagInfo> ListFlags();  // Sorted by name.

}  // namespace assay
#pragma GCC visibility pop
