// The CPU backend. Its queue is the calling thread, so work has ended when Launch returns.
#include "assay/plugins/sdk/backend.h"

#include <algorithm>
#include <mutex>

#include "assay/core/base/fail.h"
#include "assay/plugins/cpu/host_memory.h"
#include "assay/plugins/cpu/jit.h"
#include "assay/plugins/cpu/lapack.h"
#include "assay/plugins/cpu/library_calls.h"
#include "assay/plugins/cpu/thread_pool.h"
#include "assay/plugins/cpu/vectors.h"

namespace assay::cpu {
namespace {

// This much takes about as long as handing it to another thread would.
constexpr double kMostInlineWork = 50'000;

struct HostKernels final : sdk::Kernels {
  struct Grid {
    int64_t rows;
    int64_t columns;
    double cost;
  };

  HostKernels(std::span<const compiler::Kernel> kernels, std::string_view saved)
      : code(kernels, saved) {
    for (const compiler::Kernel& kernel : kernels)
      grids.push_back({kernel.rows, kernel.columns, kernel.cost()});
  }

  std::string Save() const override { return code.saved(); }

  CompiledCode code;
  std::vector<Grid> grids;
};

class CpuDevice final : public sdk::Device {
 public:
  explicit CpuDevice(std::shared_ptr<ThreadPool> pool) : pool_(std::move(pool)) {}

  std::string kind() const override { return "cpu"; }

  compiler::Target target() const override { return HostTarget(HasFastFma()); }

  std::unique_ptr<sdk::Kernels> Compile(std::span<const compiler::Kernel> kernels) override {
    return Restore(kernels, "");
  }

  std::unique_ptr<sdk::Kernels> Restore(std::span<const compiler::Kernel> kernels,
                                        std::string_view saved) override {
    return std::make_unique<HostKernels>(kernels, saved);
  }

  bool is_host() const override { return true; }

  void* AddressOf(const sdk::Memory& memory) const override { return HostMemory::Of(memory); }

  std::unique_ptr<sdk::Memory> Borrow(const std::byte* data) override {
    if (reinterpret_cast<uintptr_t>(data) % alignof(std::max_align_t) != 0) return nullptr;
    return std::make_unique<HostMemory>(data);
  }

  std::unique_ptr<sdk::Memory> Allocate(size_t bytes) override {
    return std::make_unique<HostMemory>(bytes);
  }

  void Write(sdk::Memory& to, size_t offset, std::span<const std::byte> from) override {
    CopyBytes(from.data(), from.size(), HostMemory::Of(to) + offset);
  }

  void Read(const sdk::Memory& from, std::span<std::byte> to) override {
    CopyBytes(HostMemory::Of(from), to.size(), to.data());
  }

  void Copy(const sdk::Memory& from, sdk::Memory& to, size_t bytes) override {
    Read(from, {HostMemory::Of(to), bytes});
  }

  void Launch(const sdk::Kernels& kernels, int index, std::span<sdk::Memory* const> buffers,
              int64_t parameter) override {
    const auto& compiled = static_cast<const HostKernels&>(kernels);
    const KernelFunction function = compiled.code.function(index);
    const HostKernels::Grid& grid = compiled.grids[index];
    Point(buffers);
    const int64_t wanted = pool_->TasksFor(grid.cost);
    const Tile whole{0, grid.rows, 0, grid.columns};
    if (wanted == 1) return function(pointers_.data(), &whole, parameter);
    const bool by_rows = grid.rows >= std::min(wanted, grid.columns);
    pool_->ForStretches(by_rows ? grid.rows : grid.columns, grid.cost,
                        [&](int64_t begin, int64_t end) {
                          Tile tile = whole;
                          (by_rows ? tile.row_begin : tile.column_begin) = begin;
                          (by_rows ? tile.row_end : tile.column_end) = end;
                          function(pointers_.data(), &tile, parameter);
                        });
  }

  void Call(const compiler::LibraryCall& call, std::span<sdk::Memory* const> buffers) override {
    Point(buffers);
    std::visit([&](const auto& each) { Run(each, pointers_, *pool_); }, call);
  }

  void Finish() override {}

 private:
  void Point(std::span<sdk::Memory* const> buffers) {
    pointers_.clear();
    for (const sdk::Memory* buffer : buffers) pointers_.push_back(HostMemory::Of(*buffer));
  }

  void CopyBytes(const std::byte* from, size_t bytes, std::byte* to) const {
    // Not ranges::copy, which libstdc++ 12 does here a byte at a time.
    const auto copy = [&](int64_t begin, int64_t end) {
      std::copy(from + begin, from + end, to + begin);
    };
    const auto count = static_cast<int64_t>(bytes);
    count < (4 << 20) ? copy(0, count)
                      : pool_->ForStretches(count, static_cast<double>(count) / 8, copy);
  }

  std::shared_ptr<ThreadPool> pool_;  // All of a client's devices share the same cores.
  std::vector<void*> pointers_;
};

}  // namespace
}  // namespace assay::cpu

assay::sdk::Backend assay::sdk::CreateBackend(CreateOptions& options) {
  const int64_t device_count = options.Integer("device_count", 1, 1, 1024);
  const auto threads =
      static_cast<int>(options.Integer("thread_count", cpu::AvailableThreads(), 1, 4096));
  static std::once_flag registered;  // Once, so that a host's own handler is not replaced.
  std::call_once(registered, cpu::RegisterLapack);
  const auto pool = std::make_shared<cpu::ThreadPool>(threads);
  Backend backend{.platform = "cpu",
                  .version = fmt::format("Assay {}, {}, thread_count {}", ASSAY_VERSION,
                                         cpu::CompilerDescription(), threads)};
  if (options.Bool("inline_execution", true)) backend.most_inline_work = cpu::kMostInlineWork;
  for (int64_t i = 0; i < device_count; ++i)
    backend.devices.push_back(std::make_unique<cpu::CpuDevice>(pool));
  return backend;
}
