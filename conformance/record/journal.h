// What is known of each program of a recording. The processes that record append a line of JSON for
// each change, before they act on it, so the journal names every file whoever is killed and when.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay::record {

struct StoredArray {
  std::string digest;  // Files with the same one are links to each other.
  int64_t bytes = 0;

  bool operator==(const StoredArray&) const = default;
};

// One line. A later one with the same key replaces it.
struct Entry {
  std::string key;   // The same for programs that differ only in debug locations.
  std::string name;  // Of its folder. Empty if it is left out.
  bool is_bytecode = true;
  int64_t bytes = 0;
  std::optional<std::vector<StoredArray>> inputs;
  std::string note;   // Why it is left out, or has no inputs.
  std::string error;  // The plugin's first. The inputs are then never replaced.
  std::string stage;  // "compiling" or "running", until the plugin has done that.

  bool is_left_out() const { return name.empty(); }
  bool operator==(const Entry&) const = default;
};

// With its newline.
std::string EncodeEntry(const Entry& entry);
// Nothing for a line that was cut short, or whose name could lead out of the folder.
std::optional<Entry> DecodeEntry(std::string_view line);

// The last entry for each key, in the order of the first. None if there is no such file.
std::vector<Entry> ReadJournal(const std::string& path);

// "003_jit_train_step", whatever characters the module's name has.
std::string FolderName(int64_t number, std::string_view module_name);

}  // namespace assay::record
