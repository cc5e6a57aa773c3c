#include "driver.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace skeleton {

Block AllocateBlock(size_t bytes) {
  auto* const data = static_cast<std::byte*>(std::malloc(std::max<size_t>(bytes, 1)));
  if (data == nullptr) return nullptr;
  return {data, [](std::byte* freed) { std::free(freed); }};
}

Module::Module(std::span<const assay::compiler::Kernel> kernels) : code_(kernels) {
  for (const assay::compiler::Kernel& kernel : kernels)
    grids_.push_back({0, kernel.rows, 0, kernel.columns});
}

void Module::Run(int index, const std::vector<Block>& buffers, int64_t parameter) const {
  std::vector<void*> addresses(buffers.size());
  std::ranges::transform(buffers, addresses.begin(), &Block::get);
  code_.function(index)(addresses.data(), &grids_[index], parameter);
}

Queue::Queue() : thread_([this] { Serve(); }) {}

Queue::~Queue() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Queue::Submit(std::function<void()> work) {
  {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(work));
    ++unfinished_;
  }
  changed_.notify_all();
}

void Queue::Wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return unfinished_ == 0; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void Queue::Serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();

    lock.unlock();
    std::exception_ptr error;
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
    work = nullptr;  // Its blocks are let go before anyone hears that it has ended.
    lock.lock();

    if (!error_) error_ = error;
    if (--unfinished_ == 0) changed_.notify_all();
  }
}

}  // namespace skeleton
