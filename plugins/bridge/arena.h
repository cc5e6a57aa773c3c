// The bridge's device memory: one file in memory, which this process and the adapter's both map. So
// an array crosses as its offset. Only the pages that have been touched take room.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "assay/plugins/bridge/descriptor.h"
#include "assay/plugins/sdk/backend.h"

namespace assay::bridge {

// Any thread may use it.
class Arena {
 public:
  static constexpr size_t kAlignment = 64;

  class Block final : public sdk::Memory {
   public:
    // Throws RESOURCE_EXHAUSTED if there is no room.
    Block(std::shared_ptr<Arena> arena, size_t bytes);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block() override { arena_->GiveBack(offset_, bytes_); }

    static const Block& Of(const sdk::Memory& memory) { return static_cast<const Block&>(memory); }

    size_t offset() const { return offset_; }
    std::byte* data() const { return arena_->data_ + offset_; }

   private:
    std::shared_ptr<Arena> arena_;
    size_t bytes_;
    size_t offset_;
  };

  explicit Arena(size_t bytes);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  int descriptor() const { return file_.number(); }

 private:
  size_t Take(size_t bytes);
  void GiveBack(size_t offset, size_t bytes);

  Descriptor file_;
  size_t bytes_;
  std::byte* data_ = nullptr;

  std::mutex mutex_;
  std::map<size_t, size_t> gaps_;  // The size of each, by its offset. No two touch.
};

}  // namespace assay::bridge
