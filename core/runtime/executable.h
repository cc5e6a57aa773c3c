#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "assay/core/runtime/buffer.h"
#include "assay/core/runtime/future.h"

#pragma GCC visibility push(default)
namespace assay {

namespace internal {
struct ExecutableHandle;
}

class BoundLaunch;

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

  // Checks the arguments now, so that each launch has only to submit them.
  BoundLaunch Bind(std::vector<Buffer> arguments) const;

 private:
  friend struct internal::Access;
  explicit Executable(std::shared_ptr<const internal::ExecutableHandle> handle)
      : handle_(std::move(handle)) {}

  std::shared_ptr<const internal::ExecutableHandle> handle_;
};

// An executable with its arguments, for a loop in which every nanosecond counts. After its first
// launches it takes nothing from the heap. One thread at a time may use it.
class BoundLaunch {
 public:
  BoundLaunch(BoundLaunch&& other) noexcept;
  BoundLaunch& operator=(BoundLaunch&& other) noexcept;
  ~BoundLaunch();

  // Starts a run and returns without waiting for it. The list lasts until the next run; copy an
  // output to keep it.
  const std::vector<Buffer>& operator()();

  // Replaces an argument by one of the same type, such as an output of the last run.
  void Set(size_t index, Buffer argument);

 private:
  friend class Executable;
  struct State;
  explicit BoundLaunch(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace assay
#pragma GCC visibility pop
