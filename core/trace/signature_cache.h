#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <vector>

#include "assay/core/base/fail.h"
#include "assay/core/runtime/handles.h"

namespace assay::internal {

// A call's signature, with nothing copied.
struct SignatureView {
  uint64_t Hash() const {
    uint64_t hash = reinterpret_cast<uintptr_t>(device);
    for (const Shape* const shape : shapes) hash = MixHash(hash, shape->key);
    for (const int64_t word : words) hash = MixHash(hash, static_cast<uint64_t>(word));
    return hash;
  }

  const DeviceHandle* device;  // Null for what holds on every device.
  std::span<const Shape* const> shapes;
  const Dims& words;
};

// Makes one value for each signature, however many threads ask at once, and keeps those that were
// used last. A value must keep its signature's device alive.
template <typename Value>
class SignatureCache {
 public:
  // A failure is not kept: the next caller tries again. `make` runs with no other signature held
  // up.
  template <typename Make>
  std::shared_ptr<const Value> Get(const SignatureView& signature, const Make& make) {
    const uint64_t hash = signature.Hash();
    std::shared_ptr<Entry> entry = Find(hash, signature);
    if (!entry->Matches(signature)) entry = std::make_shared<Entry>(signature);  // Hashes collided.
    if (!entry->ready.load(std::memory_order_acquire)) Fill(hash, entry, make);
    const Value* const value = entry->value.get();
    return {std::move(entry), value};
  }

  // Drops the values that were used longest ago, and says how many.
  int64_t Trim(size_t most) {
    std::vector<std::shared_ptr<Entry>> dropped;  // They are destroyed once the lock is free.
    const std::lock_guard lock(mutex_);
    while (entries_.size() > most) {
      const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& each) {
        return std::pair(!each.second->ready, each.second->last_use);
      });
      if (!oldest->second->ready) break;  // Others may be waiting for all that are left.
      dropped.push_back(std::move(oldest->second));
      entries_.erase(oldest);
    }
    return std::ssize(dropped);
  }

 private:
  struct Entry {
    explicit Entry(const SignatureView& signature)
        : device(signature.device), words(signature.words) {
      for (const Shape* const shape : signature.shapes) shapes.push_back(*shape);
    }

    bool Matches(const SignatureView& signature) const {
      return device == signature.device && words == signature.words &&
             std::ranges::equal(shapes, signature.shapes,
                                [](const Shape& own, const Shape* given) { return own == *given; });
    }

    const DeviceHandle* device;
    Dims words;
    std::vector<Shape> shapes;
    uint64_t last_use = 0;  // Guarded by the cache's mutex.

    std::mutex making;
    std::atomic<std::thread::id> maker;
    std::atomic<bool> ready = false;
    std::shared_ptr<const Value> value;
  };

  std::shared_ptr<Entry> Find(uint64_t hash, const SignatureView& signature) {
    const std::lock_guard lock(mutex_);
    auto found = entries_.find(hash);
    if (found == entries_.end())
      found = entries_.emplace(hash, std::make_shared<Entry>(signature)).first;
    found->second->last_use = ++clock_;
    return found->second;
  }

  template <typename Make>
  void Fill(uint64_t hash, const std::shared_ptr<Entry>& entry, const Make& make) {
    if (entry->maker == std::this_thread::get_id())
      Invalid("the function calls itself with the same signature, so tracing it would never end");
    const std::lock_guard lock(entry->making);
    if (entry->ready) return;
    entry->maker = std::this_thread::get_id();
    try {
      entry->value = make();
    } catch (...) {
      entry->maker = std::thread::id();
      const std::lock_guard relock(mutex_);
      if (const auto found = entries_.find(hash); found != entries_.end() && found->second == entry)
        entries_.erase(found);
      throw;
    }
    entry->ready.store(true, std::memory_order_release);
  }

  std::mutex mutex_;
  std::unordered_map<uint64_t, std::shared_ptr<Entry>> entries_;
  uint64_t clock_ = 0;
};

}  // namespace assay::internal
