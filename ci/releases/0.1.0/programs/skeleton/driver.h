// A made-up accelerator, which has what real ones have: memory of its own, a compiler, and a queue
// that runs behind the host. Replace it with calls to your driver.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "assay/plugins/compiler/kernel.h"
#include "assay/plugins/cpu/jit.h"

namespace skeleton {

// Device memory. Queued work holds the blocks that it uses, so none is freed too early.
using Block = std::shared_ptr<std::byte>;

// Null if there is no room.
Block AllocateBlock(size_t bytes);

// Compiled kernels. This device borrows the host's processor, through Assay's JIT.
class Module {
 public:
  explicit Module(std::span<const assay::compiler::Kernel> kernels);

  void Run(int index, const std::vector<Block>& buffers, int64_t parameter) const;

 private:
  assay::cpu::CompiledCode code_;
  std::vector<assay::cpu::Tile> grids_;
};

// Runs work in order, on a thread of its own.
class Queue {
 public:
  Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  void Submit(std::function<void()> work);

  // Waits for all that was submitted, and throws the first error since the last wait.
  void Wait();

 private:
  void Serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  int64_t unfinished_ = 0;
  std::exception_ptr error_;
  bool closing_ = false;
  std::thread thread_;  // Last, so that it starts once the rest is ready.
};

}  // namespace skeleton
