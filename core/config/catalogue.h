#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "assay/core/base/for_harness.h"
#include "assay/core/config/config.h"

namespace assay {

// One of the three selection lists, and where it was written.
struct NameList {
  struct Entry {
    std::string name;
    std::string place;
  };
  std::vector<Entry> entries;
  std::string place;
};

// Whether a config's `profile` is a path, and not the name of a shipped one.
inline bool IsProfileFile(std::string_view profile) {
  return profile.find_first_of("/.") != std::string_view::npos;
}

// The backends and configs that exist. docs/catalogue.md describes the file.
struct Catalogue {
  static constexpr int64_t kFormat = 1;

  std::vector<std::string> files;   // Each that was read, as an absolute path.
  std::set<std::string> variables;  // Those that reading them looked up.

  std::vector<std::string> backends;  // Sorted.
  std::map<std::string, Config> configs;

  std::optional<NameList> enable_backends;
  std::optional<NameList> disable_configs;
  std::optional<NameList> enable_configs;

  // Reads `path`; if that is empty, ASSAY_CONFIG_FILE; and if that is unset, the shipped catalogue.
  // Errors give the file, line and column.
  ASSAY_FOR_HARNESS static Catalogue Load(const std::string& path = "");

  // Each throws, naming the entry's place and the nearest valid name, unless the name exists.
  void RequireBackend(const NameList::Entry& entry) const;
  ASSAY_FOR_HARNESS void RequireConfig(const NameList::Entry& entry) const;
};

}  // namespace assay
