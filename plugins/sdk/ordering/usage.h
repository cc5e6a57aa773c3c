// How much of a device's memory its buffers take, counting those that are only promised.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace assay::sdk {

struct Usage {
  // It is counted for as long as it lives. The Usage must outlive it.
  struct Return {
    void operator()(Usage* usage) const { usage->bytes.fetch_sub(size, std::memory_order_relaxed); }

    int64_t size;
  };
  using Share = std::unique_ptr<Usage, Return>;

  Share Take(int64_t size) {
    const int64_t now = bytes.fetch_add(size, std::memory_order_relaxed) + size;
    int64_t seen = peak_bytes.load(std::memory_order_relaxed);
    while (seen < now && !peak_bytes.compare_exchange_weak(seen, now, std::memory_order_relaxed)) {
    }
    return {this, {size}};
  }

  std::atomic<int64_t> bytes = 0;
  std::atomic<int64_t> peak_bytes = 0;
};

}  // namespace assay::sdk
