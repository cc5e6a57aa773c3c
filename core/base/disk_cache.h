#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace assay {

// Bytes by key, in a folder that any number of threads and processes may share. An entry holds its
// whole key and a checksum, so one that is damaged, or whose name collides, is only a miss. Nothing
// here throws for a folder that cannot be used: the cache then stays empty.
class DiskCache {
 public:
  // Each follows its flag. The folder is empty if there is none to use.
  static std::string DefaultFolder();
  static int64_t DefaultBytes();

  // An empty `folder` turns the cache off. Past `most_bytes`, the entries used longest ago go.
  explicit DiskCache(std::string folder, int64_t most_bytes = DefaultBytes())
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  bool enabled() const { return !folder_.empty(); }

  std::optional<std::string> Get(std::string_view key) const;
  void Put(std::string_view key, std::string_view value);

 private:
  std::string PathOf(std::string_view key) const;
  void Evict() const;

  std::string folder_;
  int64_t most_bytes_;
  std::atomic<int64_t> bytes_until_eviction_ = 0;
};

}  // namespace assay
