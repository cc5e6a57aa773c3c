// The CPU backend. Its queue is the calling thread, so work has ended when Launch returns.
#include "assay/plugins/sdk/backend.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "assay/core/base/fail.h"
#include "assay/plugins/cpu/blas.h"
#include "assay/plugins/cpu/jit.h"
#include "assay/plugins/cpu/thread_pool.h"

namespace assay::cpu {
namespace {

// A tile should cost more than waking a thread does.
constexpr double kLeastTileCost = 200'000;
constexpr int kTilesPerThread = 4;
// This much takes about as long as handing it to another thread would.
constexpr double kMostInlineWork = 10'000;

class HostMemory final : public sdk::Memory {
 public:
  explicit HostMemory(size_t bytes) {
    constexpr size_t kHugePage = size_t{2} << 20;
    const bool huge = bytes >= 2 * kHugePage;
    void* data = nullptr;
    if (posix_memalign(&data, huge ? kHugePage : alignof(std::max_align_t),
                       std::max<size_t>(bytes, 1)) != 0) {
      Fail(ErrorCode::kResourceExhausted, "out of memory allocating {} bytes", bytes);
    }
    data_ = static_cast<std::byte*>(data);
    // Faulting in small pages would take longer than most kernels take to fill them.
    if (huge) madvise(data, bytes, MADV_HUGEPAGE);
  }
  // It only reads them, which the SDK sees to.
  explicit HostMemory(const std::byte* others)
      : data_(const_cast<std::byte*>(others)), owned_(false) {}
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory() override {
    if (owned_) std::free(data_);
  }

  static std::byte* Of(const sdk::Memory& memory) {
    return static_cast<const HostMemory&>(memory).data_;
  }

 private:
  std::byte* data_;
  bool owned_ = true;
};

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

  compiler::Target target() const override { return {.has_library_call = SuitsBlas}; }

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
    // Not ranges::copy, which libstdc++ 12 does here a byte at a time.
    std::copy_n(from.data(), from.size(), HostMemory::Of(to) + offset);
  }

  void Read(const sdk::Memory& from, std::span<std::byte> to) override {
    std::copy_n(HostMemory::Of(from), to.size(), to.data());
  }

  void Copy(const sdk::Memory& from, sdk::Memory& to, size_t bytes) override {
    Read(from, {HostMemory::Of(to), bytes});
  }

  void Launch(const sdk::Kernels& kernels, int index, std::span<sdk::Memory* const> buffers,
              int64_t parameter) override {
    const auto& compiled = static_cast<const HostKernels&>(kernels);
    const KernelFunction function = compiled.code.function(index);
    const HostKernels::Grid& grid = compiled.grids[index];
    pointers_.clear();
    for (const sdk::Memory* buffer : buffers) pointers_.push_back(HostMemory::Of(*buffer));

    const auto wanted = static_cast<int64_t>(
        std::min<double>(grid.cost / kLeastTileCost, kTilesPerThread * pool_->threads()));
    const Tile whole{0, grid.rows, 0, grid.columns};
    if (wanted < 2 || pool_->threads() == 1) {
      function(pointers_.data(), &whole, parameter);
      return;
    }
    const bool by_rows = grid.rows >= std::min(wanted, grid.columns);
    const int64_t extent = by_rows ? grid.rows : grid.columns;
    const int64_t tiles = std::min(wanted, extent);
    pool_->ForEach(tiles, [&](int64_t i) {
      Tile tile = whole;
      (by_rows ? tile.row_begin : tile.column_begin) = extent * i / tiles;
      (by_rows ? tile.row_end : tile.column_end) = extent * (i + 1) / tiles;
      function(pointers_.data(), &tile, parameter);
    });
  }

  void Call(const compiler::LibraryCall& call, std::span<sdk::Memory* const> buffers) override {
    MultiplyWithBlas(std::get<compiler::MatrixProduct>(call), HostMemory::Of(*buffers[0]),
                     HostMemory::Of(*buffers[1]), HostMemory::Of(*buffers[2]));
  }

  void Finish() override {}

 private:
  std::shared_ptr<ThreadPool> pool_;  // All of a client's devices share the same cores.
  std::vector<void*> pointers_;
};

}  // namespace
}  // namespace assay::cpu

assay::sdk::Backend assay::sdk::CreateBackend(CreateOptions& options) {
  const int64_t device_count = options.Integer("device_count", 1, 1, 1024);
  const auto threads =
      static_cast<int>(options.Integer("thread_count", cpu::AvailableThreads(), 1, 4096));
  const auto pool = std::make_shared<cpu::ThreadPool>(threads);
  Backend backend{.platform = "cpu",
                  .version = fmt::format("Assay {}, {}, thread_count {}", ASSAY_VERSION,
                                         cpu::CompilerDescription(), threads)};
  if (options.Bool("inline_execution", true)) backend.most_inline_work = cpu::kMostInlineWork;
  for (int64_t i = 0; i < device_count; ++i)
    backend.devices.push_back(std::make_unique<cpu::CpuDevice>(pool));
  return backend;
}
