// What `assay record` tells its plugin, in every process of the command.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assay/core/base/option.h"

namespace assay::record {

inline constexpr const char* kRecordPlugin = "libassay_record.so";
inline constexpr const char* kSettingsVariable = "ASSAY_RECORD_SETTINGS";

struct Policy {
  int64_t limit_bytes = int64_t{4096} << 20;
  double wait_seconds = 30;  // For inputs that are not ready, and again for results.
  bool last_run = false;     // Whether each run's inputs replace those of the one before.
};

struct Settings {
  std::string folder;  // Like the other paths, it must not depend on the current directory.
  std::string id;      // The recording's.
  Policy policy;
  std::string plugin;
  std::vector<std::string> preload;
  Options options;
  Options compile_options;
};

// The variable's value. It is not JSON, which cannot hold every path.
std::string EncodeSettings(const Settings& settings);
Settings DecodeSettings(const std::string& text);

}  // namespace assay::record
