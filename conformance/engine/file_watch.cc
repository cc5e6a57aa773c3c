#include "assay/conformance/engine/file_watch.h"

#include <sys/stat.h>

#include "assay/conformance/report/sha256.h"
#include "assay/core/base/fail.h"

namespace assay::engine {

std::optional<FileWatch::Stamp> FileWatch::StampOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Stamp{status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
               status.st_ctim.tv_nsec};
}

std::string FileWatch::HashOf(const std::string& path) {
  if (!files_.contains(path)) {
    const std::optional<Stamp> stamp = StampOf(path);
    if (!stamp) return "";
    files_.emplace(path, Watched{*stamp, report::Sha256OfFile(path)});
  }
  return files_.at(path).hash;
}

std::optional<std::string> FileWatch::FindChanged() {
  for (auto& [path, watched] : files_) {
    const std::optional<Stamp> now = StampOf(path);
    if (!now || *now == watched.stamp) continue;
    if (report::Sha256OfFile(path) != watched.hash) return path;
    watched.stamp = *now;
  }
  return std::nullopt;
}

void StopForChange(const std::string& path, const std::string& config) {
  Fail(ErrorCode::kAborted,
       "{} changed while config {} was running, so the run was stopped; start it again", path,
       config);
}

}  // namespace assay::engine
