#pragma once

#include <array>
#include <cstddef>

#include "assay/plugins/sdk/backend.h"

namespace assay::cpu {

// Fresh pages take longer to fault in than most kernels take to fill them. So the process keeps
// some large blocks that were freed, and hands them out again.
class HostMemory final : public sdk::Memory {
 public:
  explicit HostMemory(size_t bytes);
  // Someone else's, which the SDK sees is only read.
  explicit HostMemory(const std::byte* others) : data_(const_cast<std::byte*>(others)) {}
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory() override;

  static std::byte* Of(const sdk::Memory& memory) {
    return static_cast<const HostMemory&>(memory).data_;
  }

 private:
  std::byte* data_;
  size_t owned_bytes_ = 0;                                   // Of a block of its own.
  alignas(std::max_align_t) std::array<std::byte, 32> few_;  // A scalar needs no second allocation.
};

}  // namespace assay::cpu
