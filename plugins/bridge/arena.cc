#include "assay/plugins/bridge/arena.h"

#include <sys/mman.h>

#include <algorithm>

#include "assay/core/base/text.h"

namespace assay::bridge {

Arena::Block::Block(std::shared_ptr<Arena> arena, size_t bytes)
    : arena_(std::move(arena)),
      bytes_((std::max<size_t>(bytes, 1) + kAlignment - 1) / kAlignment * kAlignment),
      offset_(arena_->Take(bytes_)) {}

Arena::Arena(size_t bytes)
    : file_(Checked(memfd_create("assay-bridge", MFD_CLOEXEC), "memfd_create")),
      bytes_(bytes),
      gaps_{{0, bytes}} {
  Checked(ftruncate(file_.number(), static_cast<off_t>(bytes)), "ftruncate");
  void* const data =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file_.number(), 0);
  Checked(data == MAP_FAILED ? -1 : 0, "mmap of memory_bytes");
  madvise(data, bytes, MADV_DONTDUMP);  // A core dump would touch every page.
  data_ = static_cast<std::byte*>(data);
}

Arena::~Arena() { munmap(data_, bytes_); }

size_t Arena::Take(size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto gap =
      std::ranges::find_if(gaps_, [&](const auto& each) { return each.second >= bytes; });
  if (gap == gaps_.end()) {
    Fail(ErrorCode::kResourceExhausted, "the bridge has no room for {} more bytes among its {}",
         Grouped(static_cast<int64_t>(bytes)), Grouped(static_cast<int64_t>(bytes_)));
  }
  const auto [offset, size] = *gap;
  gaps_.erase(gap);
  if (size > bytes) gaps_[offset + bytes] = size - bytes;
  return offset;
}

void Arena::GiveBack(size_t offset, size_t bytes) {
  const size_t end = offset + bytes;
  // A new page costs ten times what copying to it does, so those of the first quarter are kept.
  if (const size_t start = std::max(offset, bytes_ / 4); start < end) {
    fallocate(file_.number(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(start),
              static_cast<off_t>(end - start));
  }
  const std::lock_guard lock(mutex_);
  if (const auto after = gaps_.extract(end)) bytes += after.mapped();
  if (const auto next = gaps_.lower_bound(offset); next != gaps_.begin()) {
    auto& [before, size] = *std::prev(next);
    if (before + size == offset) {
      size += bytes;
      return;
    }
  }
  gaps_[offset] = bytes;
}

}  // namespace assay::bridge
