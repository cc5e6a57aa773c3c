#include "assay/core/base/disk_cache.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

ASSAY_FLAG(std::string, kCacheFolder, "cache_dir", "",
           "The disk cache's folder. Unset is assay in the user's cache folder; empty is no cache");
ASSAY_FLAG(int64_t, kCacheMebibytes, "cache_size_mib", "1024",
           "The most that the disk cache holds");

// Only files with this in their name are ever removed. Those of writers that died have it too.
constexpr std::string_view kSuffix = ".assay-cache";

// An entry is this line, the key, and the value.
std::string Header(std::string_view key, std::string_view value) {
  return fmt::format("assay cache 1 {:016x} {:016x} {:016x}\n", key.size(), value.size(),
                     StableHash(value));
}

}  // namespace

std::string DiskCache::DefaultFolder() {
  if (const std::optional<std::string> chosen = kCacheFolder.IfSet()) return *chosen;
  for (const auto& [variable, rest] :
       {std::pair("XDG_CACHE_HOME", "/assay"), std::pair("HOME", "/.cache/assay")}) {
    const char* const base = std::getenv(variable);
    if (base != nullptr && *base == '/') return std::string(base) + rest;
  }
  return "";
}

int64_t DiskCache::DefaultBytes() { return std::min(kCacheMebibytes.Get(), INT64_MAX >> 20) << 20; }

std::string DiskCache::PathOf(std::string_view key) const {
  return fmt::format("{}/{:016x}{}", folder_, StableHash(key), kSuffix);
}

std::optional<std::string> DiskCache::Get(std::string_view key) const {
  const std::string path = PathOf(key);
  std::error_code ignored;
  if (!enabled() || !fs::is_regular_file(path, ignored)) return std::nullopt;
  std::string entry;
  try {
    entry = ReadFile(path);
  } catch (const Error&) {
    return std::nullopt;
  }
  const size_t start = Header("", "").size() + key.size();
  if (entry.size() < start) return std::nullopt;
  std::string value = entry.substr(start);
  if (!entry.starts_with(Header(key, value).append(key))) return std::nullopt;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return value;
}

void DiskCache::Put(std::string_view key, std::string_view value) {
  if (!enabled()) return;
  const std::string entry = Header(key, value).append(key).append(value);
  std::error_code ignored;
  // Entries hold code that will be run, so the folder is the user's alone.
  if (fs::create_directories(folder_, ignored))
    fs::permissions(folder_, fs::perms::owner_all, ignored);
  try {
    WriteFile(PathOf(key), entry);
  } catch (const Error&) {
    return;
  }
  // Listing the folder is slow, so it is done at the first write and then now and again.
  if (bytes_until_eviction_.fetch_sub(std::ssize(entry)) > std::ssize(entry)) return;
  bytes_until_eviction_ = most_bytes_ / 16;
  Evict();
}

void DiskCache::Evict() const {
  struct File {
    fs::file_time_type used;
    int64_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error); file != fs::directory_iterator();
       file.increment(error)) {
    if (file->path().filename().native().find(kSuffix) == std::string::npos) continue;
    const auto bytes = static_cast<int64_t>(file->file_size(error));
    if (!error) files.push_back({file->last_write_time(error), bytes, file->path()});
  }
  std::ranges::sort(files, std::ranges::greater(), &File::used);
  int64_t total = 0;
  for (const File& file : files) {
    total += file.bytes;
    if (total > most_bytes_) fs::remove(file.path, error);
  }
}

}  // namespace assay
