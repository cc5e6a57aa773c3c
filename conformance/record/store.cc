#include "assay/conformance/record/store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <random>

#include "assay/conformance/record/folder.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/bytecode/version.h"

namespace assay::record {
namespace {

constexpr int64_t kNpyHeaderBytes = 128;

[[noreturn]] void FailOnJournal(std::string_view verb) {
  Fail(ErrorCode::kFailedPrecondition, "cannot {} the recording's journal: {}", verb,
       std::generic_category().message(errno));
}

// It is quick, not strong: arrays are compared before they share a file.
std::string DigestOf(const HostArray& array) {
  const std::string_view data(reinterpret_cast<const char*>(array.bytes().data()),
                              array.bytes().size());
  return fmt::format("{:016x}",
                     std::hash<std::string_view>()(data) ^ StableHash(array.type().ToString()));
}

// Unlike flock's, such a lock is not shared with a forked child.
int SetLock(int descriptor, int16_t type) {
  struct flock whole{.l_type = type, .l_whence = SEEK_SET};
  int result = 0;
  do {
    result = fcntl(descriptor, F_SETLKW, &whole);
  } while (result != 0 && errno == EINTR);
  return result;
}

}  // namespace

class Store::Turn {
 public:
  explicit Turn(Store& store) : among_threads_(store.mutex_), journal_(store.journal_) {
    if (SetLock(journal_, F_WRLCK) != 0) FailOnJournal("lock");
    try {
      store.CatchUp();
    } catch (...) {
      SetLock(journal_, F_UNLCK);
      throw;
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { SetLock(journal_, F_UNLCK); }

 private:
  std::lock_guard<std::mutex> among_threads_;
  int journal_;
};

Store::Store(const Settings& settings)
    : folder_(settings.folder), limit_bytes_(settings.policy.limit_bytes) {
  if (RecordingId(folder_) != settings.id) Invalid("{} now holds a later recording", folder_);
  journal_ = open(JournalPath(folder_).c_str(), O_RDWR | O_APPEND | O_CLOEXEC);
  if (journal_ < 0) FailOnJournal("open");
}

void Store::CatchUp() {
  struct stat status{};
  if (fstat(journal_, &status) != 0) FailOnJournal("read");
  if (status.st_nlink == 0) Invalid("the recording in {} has been removed", folder_);
  while (journal_bytes_ < status.st_size) {
    std::string news(status.st_size - journal_bytes_, '\0');
    const ssize_t count = pread(journal_, news.data(), news.size(), journal_bytes_);
    if (count <= 0) FailOnJournal("read");
    news.resize(count);
    journal_bytes_ += count;
    ends_in_mid_line_ = !news.ends_with('\n');
    for (const std::string& line : Split(news, '\n')) {
      if (line.empty()) continue;
      if (const std::optional<Entry> entry = DecodeEntry(line)) Remember(*entry);
    }
  }
}

void Store::Append(const Entry& entry) {
  // A process that was killed may have left part of a line.
  const std::string line = (ends_in_mid_line_ ? "\n" : "") + EncodeEntry(entry);
  if (write(journal_, line.data(), line.size()) != std::ssize(line)) FailOnJournal("write");
  journal_bytes_ += std::ssize(line);
  ends_in_mid_line_ = false;
  Remember(entry);
}

void Store::Remember(const Entry& entry) {
  Entry& known = entries_[entry.key];
  if (known.inputs) {
    const std::vector<std::string> paths = InputPaths(folder_, known);
    for (size_t i = 0; i < paths.size(); ++i) {
      const StoredArray& array = (*known.inputs)[i];
      files_[array.digest].erase(paths[i]);
      if (!files_[array.digest].empty()) continue;
      files_.erase(array.digest);
      file_bytes_ -= array.bytes;
    }
  }
  if (entry.inputs) {
    const std::vector<std::string> paths = InputPaths(folder_, entry);
    for (size_t i = 0; i < paths.size(); ++i) {
      const StoredArray& array = (*entry.inputs)[i];
      if (!files_.contains(array.digest)) file_bytes_ += array.bytes;
      files_[array.digest].insert(paths[i]);
    }
  }
  file_bytes_ += entry.bytes - known.bytes;
  if (!entry.is_left_out())
    next_number_ =
        std::max<int64_t>(next_number_, std::strtoll(entry.name.c_str(), nullptr, 10) + 1);
  known = entry;
}

void Store::AddProgram(const std::string& key, std::string_view module_name,
                       std::string_view code) {
  const Turn turn(*this);
  if (entries_.contains(key)) return;
  Entry entry{.key = key,
              .is_bytecode = ir::IsBytecode(code),
              .bytes = std::ssize(code),
              .note = "it never ran"};
  // An earlier recording's folder is still there if someone has put a file in it.
  int64_t number = next_number_;
  do {
    entry.name = FolderName(number++, module_name);
  } while (std::filesystem::exists(folder_ + "/" + entry.name));
  Append(entry);
  try {
    const std::string staged = StagingFolder(folder_, entry) + "/program";
    MakeFolder(StagingFolder(folder_, entry));
    WriteFile(staged, code);
    std::filesystem::rename(staged, ProgramPath(folder_, entry));
    std::filesystem::remove(StagingFolder(folder_, entry));
  } catch (const std::exception& error) {
    std::error_code ignored;
    std::filesystem::remove_all(folder_ + "/" + entry.name, ignored);
    Append({.key = key, .note = error.what()});
  }
}

void Store::LeaveOut(const std::string& key, const std::string& why) {
  const Turn turn(*this);
  if (!entries_.contains(key)) Append({.key = key, .note = why});
}

Entry Store::Find(const std::string& key) {
  const Turn turn(*this);
  return entries_.at(key);
}

void Store::Change(const std::string& key, const std::function<void(Entry&)>& change) {
  const Turn turn(*this);
  Entry entry = entries_.at(key);
  change(entry);
  if (entry != entries_.at(key)) Append(entry);
}

bool Store::Link(const std::string& from, const std::string& to, const HostArray& array) const {
  try {
    if (ReadNpy(from) != array) return false;
    std::filesystem::create_hard_link(from, to);
    return true;
  } catch (const std::exception&) {
    return false;  // Some file systems have no links.
  }
}

void Store::Stage(const Entry& entry, const std::vector<HostArray>& arrays,
                  std::vector<StoredArray>& stored) const {
  // The inputs that are to be replaced count too, since both sets are on the disk for a moment.
  int64_t room = limit_bytes_ - file_bytes_ - journal_bytes_;
  const auto path_of = [&](size_t i) {
    return fmt::format("{}/{}.npy", StagingFolder(folder_, entry), i);
  };
  // Nothing is written until all is known to fit.
  std::map<std::string, std::string> sources;  // By digest.
  for (size_t i = 0; i < stored.size(); ++i) {
    const auto found = files_.find(stored[i].digest);
    const bool is_stored = found != files_.end();
    const bool is_first =
        sources.try_emplace(stored[i].digest, is_stored ? *found->second.begin() : path_of(i))
            .second;
    if (is_first && !is_stored) room -= stored[i].bytes;
  }
  const auto require_room = [&] {
    if (room < 0) Fail(ErrorCode::kResourceExhausted, "{}", kPastTheLimit);
  };
  if (!stored.empty()) require_room();

  MakeFolder(StagingFolder(folder_, entry));
  for (size_t i = 0; i < stored.size(); ++i) {
    const std::string& source = sources.at(stored[i].digest);
    if (source != path_of(i)) {
      if (Link(source, path_of(i), arrays[i])) continue;
      stored[i].digest += fmt::format("-{:08x}", std::random_device()());
      room -= stored[i].bytes;
      require_room();
    }
    WriteNpy(path_of(i), arrays[i]);
  }
}

void Store::SetInputs(const std::string& key, const std::vector<HostArray>& arrays) {
  std::vector<StoredArray> stored;
  stored.reserve(arrays.size());
  for (const HostArray& array : arrays)
    stored.push_back({DigestOf(array), std::ssize(array.bytes()) + kNpyHeaderBytes});

  const Turn turn(*this);
  Entry entry = entries_.at(key);
  const std::string staging = StagingFolder(folder_, entry);
  std::filesystem::remove_all(staging);
  try {
    Stage(entry, arrays, stored);
  } catch (...) {
    std::filesystem::remove_all(staging);
    throw;
  }
  RemoveInputs(folder_, entry);
  entry.inputs = std::move(stored);
  entry.note.clear();
  Append(entry);
  std::filesystem::rename(staging, InputFolder(folder_, entry));
}

}  // namespace assay::record
