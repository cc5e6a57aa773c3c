#include "assay/core/base/spare_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "assay/core/base/text.h"

namespace assay {
namespace {

using std::filesystem::path;

// The number after the word `label`, or at the file's start if there is no label.
std::optional<size_t> ReadNumber(const path& name, std::string_view label = "") {
  std::ifstream file(name);
  std::string word;
  while (word != label) {
    if (!(file >> word)) return std::nullopt;
  }
  size_t number = 0;
  if (!(file >> number)) return std::nullopt;
  return number;
}

size_t SpareInMachine(const path& root) {
  if (const auto kibibytes = ReadNumber(root / "proc/meminfo", "MemAvailable:"))
    return *kibibytes * 1024;
  return static_cast<size_t>(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

// Where a version of Linux's control groups keeps a limit. What counts against it here is the
// memory of processes, since cached files give way.
struct GroupFiles {
  const char* mount;
  const char* limit;
  const char* used;  // A label in memory.stat.
};
constexpr GroupFiles kVersion1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"};
constexpr GroupFiles kVersion2{"sys/fs/cgroup", "memory.max", "anon"};

// The limit of every group above this one holds too.
size_t SpareInGroup(const path& root, const GroupFiles& files, const path& group) {
  const size_t above = group.empty() ? SIZE_MAX : SpareInGroup(root, files, group.parent_path());
  const path folder = root / files.mount / group;
  const std::optional<size_t> limit = ReadNumber(folder / files.limit);
  if (!limit) return above;
  const size_t used = ReadNumber(folder / "memory.stat", files.used).value_or(0);
  return std::min(above, *limit - std::min(used, *limit));
}

}  // namespace

size_t SpareHostMemory(const path& root) {
  size_t spare = SpareInMachine(root);
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is "number:controllers:group", and version 2 names no controller.
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields = Split(line, ':');
    if (fields.size() < 3) continue;
    const path group = path(Join(std::span(fields).subspan(2), ":")).relative_path();
    if (fields[1].empty()) spare = std::min(spare, SpareInGroup(root, kVersion2, group));
    if (fields[1] == "memory") spare = std::min(spare, SpareInGroup(root, kVersion1, group));
  }
  return spare;
}

}  // namespace assay
