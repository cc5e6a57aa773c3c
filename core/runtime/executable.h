#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "assay/core/runtime/buffer.h"
#include "assay/core/runtime/future.h"

namespace assay {

namespace internal {
struct ExecutableHandle;
}

// A program compiled for one device. Copies share it, and any number of threads may run it at once.
class Executable {
 public:
  struct Execution {
    std::vector<Buffer> outputs;
    Future done;
  };

  // Starts a run and returns without waiting for it. The arguments must be on this device.
  Execution Launch(std::span<const Buffer> arguments) const;

  // As Launch, for callers who wait on the outputs themselves.
  std::vector<Buffer> operator()(std::span<const Buffer> arguments) const;

  template <std::same_as<Buffer>... Buffers>
  std::vector<Buffer> operator()(const Buffers&... arguments) const {
    const std::array<Buffer, sizeof...(arguments)> list = {arguments...};
    return (*this)(std::span<const Buffer>(list));
  }

 private:
  friend struct internal::Access;
  explicit Executable(std::shared_ptr<const internal::ExecutableHandle> handle)
      : handle_(std::move(handle)) {}

  std::shared_ptr<const internal::ExecutableHandle> handle_;
};

}  // namespace assay
