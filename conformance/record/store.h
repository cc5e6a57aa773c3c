// Adds to a recording, which other threads and processes add to as well. It never calls the plugin,
// so nothing that the plugin waits for can be waiting for its lock.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "assay/conformance/record/journal.h"
#include "assay/conformance/record/settings.h"
#include "assay/core/base/array.h"

namespace assay::record {

inline constexpr const char* kPastTheLimit = "they would take the folder past its --limit";

// It is never destroyed, since a plugin may be called while its process exits.
class Store {
 public:
  // Throws if the folder now holds another recording.
  explicit Store(const Settings& settings);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  // These two do nothing if the key is known.
  void AddProgram(const std::string& key, std::string_view module_name, std::string_view code);
  void LeaveOut(const std::string& key, const std::string& why);

  // These take the key of a program that has been added.
  Entry Find(const std::string& key);
  void Change(const std::string& key, const std::function<void(Entry&)>& change);
  // Replaces any that it has. Throws RESOURCE_EXHAUSTED, and keeps those, if there is no room.
  void SetInputs(const std::string& key, const std::vector<HostArray>& arrays);

 private:
  // Has the folder to itself, and reads what others have appended.
  class Turn;

  void CatchUp();
  void Append(const Entry& entry);
  void Remember(const Entry& entry);
  bool Link(const std::string& from, const std::string& to, const HostArray& array) const;
  void Stage(const Entry& entry, const std::vector<HostArray>& arrays,
             std::vector<StoredArray>& stored) const;

  std::string folder_;
  int64_t limit_bytes_;
  int journal_ = -1;

  std::mutex mutex_;
  int64_t journal_bytes_ = 0;  // That have been read.
  bool ends_in_mid_line_ = false;
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::set<std::string>> files_;  // By digest.
  int64_t file_bytes_ = 0;
  int64_t next_number_ = 0;
};

}  // namespace assay::record
