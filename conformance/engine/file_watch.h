// A report vouches for files by their hashes, and every new worker reads those files again.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace assay::engine {

class FileWatch {
 public:
  // The SHA-256 that the file had when it was first asked for, or empty if there has been no file.
  // A plugin can be a gigabyte, so each is read only once unless it is touched.
  std::string HashOf(const std::string& path);

  // One of those files that now has other contents. One that is gone does not count: a plugin may
  // unpack libraries and remove them, and a worker that misses a file says so.
  std::optional<std::string> FindChanged();

 private:
  // What any write or replacement changes.
  struct Stamp {
    bool operator==(const Stamp&) const = default;

    uint64_t device;
    uint64_t inode;
    int64_t bytes;
    int64_t changed_seconds;
    int64_t changed_nanoseconds;
  };

  struct Watched {
    Stamp stamp;
    std::string hash;
  };

  static std::optional<Stamp> StampOf(const std::string& path);

  std::map<std::string, Watched> files_;
};

// Ends a run whose results would otherwise be put down to the wrong build.
[[noreturn]] void StopForChange(const std::string& path, const std::string& config);

}  // namespace assay::engine
