#include "assay/plugins/cpu/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <optional>

#include "assay/core/base/fail.h"

namespace assay::cpu {
namespace {

constexpr size_t kLarge = size_t{128} << 10;  // From here, malloc may go to the system each time.
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kCacheLine = 64;

// AddressSanitizer sees an overrun only of a whole allocation.
#ifdef __SANITIZE_ADDRESS__
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif

class IdleBlocks {
 public:
  static IdleBlocks& Get() {
    static auto* const blocks = new IdleBlocks;  // Never destroyed: buffers may outlive main.
    return *blocks;
  }

  struct Block {
    void* data;
    size_t bytes;
  };

  // The closest fit that wastes under a third. Of equals, it is the one that was used last, which
  // may still be in a cache. If there is none for a huge request, as much is freed as the caller
  // will allocate, so that keeping blocks adds little to the peak.
  std::optional<Block> Take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto waste = [&](const Block& block) {
      return block.bytes < bytes ? SIZE_MAX : block.bytes - bytes;
    };
    const auto found = std::ranges::min_element(blocks_.rbegin(), blocks_.rend(), {}, waste);
    if (found == blocks_.rend() || waste(*found) > bytes / 2) {
      if (bytes >= kHugePage * 32) KeepAtMost(total_ - std::min(total_, bytes));
      return std::nullopt;
    }
    const Block block = *found;
    total_ -= block.bytes;
    blocks_.erase(std::next(found).base());
    return block;
  }

  void Give(void* data, size_t bytes) {
    if (bytes > most_) return std::free(data);
    const std::lock_guard lock(mutex_);
    blocks_.push_back({data, bytes});
    total_ += bytes;
    KeepAtMost(most_);
  }

 private:
  void KeepAtMost(size_t bytes) {
    constexpr size_t kMostBlocks = 256;
    for (; total_ > bytes || blocks_.size() > kMostBlocks; blocks_.pop_front()) {
      std::free(blocks_.front().data);
      total_ -= blocks_.front().bytes;
    }
  }

  const size_t most_ =
      std::min<size_t>(size_t{1} << 30, sysconf(_SC_PHYS_PAGES) / 16 * sysconf(_SC_PAGESIZE));
  std::mutex mutex_;
  std::deque<Block> blocks_;  // The oldest first.
  size_t total_ = 0;
};

}  // namespace

HostMemory::HostMemory(size_t bytes) {
  data_ = few_.data();
  if (bytes <= few_.size() && !kIsSanitized) return;
  owned_bytes_ = std::max<size_t>(bytes, 1);
  void* data = nullptr;
  if (bytes < kLarge) {
    data = std::malloc(owned_bytes_);
  } else if (const auto block = IdleBlocks::Get().Take(bytes)) {
    data = block->data;
    owned_bytes_ = block->bytes;
  }
  if (data == nullptr) {
    const bool huge = bytes >= 2 * kHugePage;
    if (posix_memalign(&data, huge ? kHugePage : kCacheLine, owned_bytes_) != 0)
      Fail(ErrorCode::kResourceExhausted, "out of memory allocating {} bytes", bytes);
    if (huge) madvise(data, bytes, MADV_HUGEPAGE);
  }
  data_ = static_cast<std::byte*>(data);
}

HostMemory::~HostMemory() {
  if (owned_bytes_ >= kLarge) {
    IdleBlocks::Get().Give(data_, owned_bytes_);
  } else if (owned_bytes_ > 0) {
    std::free(data_);
  }
}

}  // namespace assay::cpu
