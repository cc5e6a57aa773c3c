#include "assay/plugins/accelerator/device.h"

#include <algorithm>

#include "assay/core/base/disk_cache.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/plugins/accelerator/compiler_log.h"
#include "assay/plugins/accelerator/memory_pool.h"
#include "assay/plugins/accelerator/staging.h"
#include "assay/plugins/sdk/warn.h"

namespace assay::accelerator {
namespace {

class PooledMemory final : public sdk::Memory {
 public:
  PooledMemory(MemoryPool& pool, size_t bytes, bool for_queue)
      : pool_(pool), lease_(pool.Take(bytes, for_queue)) {}
  PooledMemory(const PooledMemory&) = delete;
  PooledMemory& operator=(const PooledMemory&) = delete;
  ~PooledMemory() override { pool_.Give(lease_); }

  static Block Of(const sdk::Memory& memory) {
    return static_cast<const PooledMemory&>(memory).lease_.block;
  }

 private:
  MemoryPool& pool_;
  MemoryPool::Lease lease_;
};

struct LoadedKernels final : sdk::Kernels {
  struct Shape {
    compiler::Grid grid;
    int64_t columns;
  };

  std::unique_ptr<Module> module;  // Null if there are no kernels.
  std::vector<Shape> shapes;
};

class DriverDevice final : public sdk::Device {
 public:
  DriverDevice(Adapter adapter, const Settings& settings, PoolLimits limits)
      : adapter_(std::move(adapter)),
        settings_(settings),
        limits_(std::move(limits)),
        cache_(settings.cache_dir) {}

  std::string kind() const override { return adapter_.kind; }
  Options attributes() const override { return adapter_.attributes; }
  compiler::Target target() const override { return adapter_.target; }

  std::unique_ptr<sdk::Kernels> Compile(std::span<const compiler::Kernel> kernels) override {
    auto loaded = std::make_unique<LoadedKernels>();
    if (kernels.empty()) return loaded;
    const compiler::SourceStyle style{adapter_.dialect, adapter_.target.group_size,
                                      adapter_.vector_bytes};
    for (const compiler::Kernel& kernel : kernels) {
      loaded->shapes.push_back({GridOf(kernel, style), kernel.columns});
      if (loaded->shapes.back().grid.groups > INT32_MAX) {
        Fail(ErrorCode::kResourceExhausted,
             "a kernel of {} by {} work items is more than the device can launch", kernel.rows,
             kernel.columns);
      }
    }
    const std::string source = PrintSource(kernels, style);
    RetryWithIdleMemory([&] { loaded->module = Build(source, static_cast<int>(kernels.size())); });
    return loaded;
  }

  std::unique_ptr<sdk::Memory> Allocate(size_t bytes) override {
    return std::make_unique<PooledMemory>(open().pool, bytes, /*for_queue=*/false);
  }

  void Write(sdk::Memory& to, size_t offset, std::span<const std::byte> from) override {
    RetryWithIdleMemory([&] { open().staging.Upload(from, PooledMemory::Of(to), offset); });
  }

  void Read(const sdk::Memory& from, std::span<std::byte> to) override {
    open().staging.Download(PooledMemory::Of(from), to);
  }

  std::unique_ptr<sdk::Memory> AllocateInQueue(size_t bytes) override {
    if (open().pool.WaitsForQueue()) Finish();
    std::unique_ptr<sdk::Memory> memory;
    RetryWithAllMemory(
        [&] { memory = std::make_unique<PooledMemory>(open().pool, bytes, /*for_queue=*/true); });
    return memory;
  }

  void Launch(const sdk::Kernels& kernels, int index, std::span<sdk::Memory* const> buffers,
              int64_t parameter) override {
    const auto& loaded = static_cast<const LoadedKernels&>(kernels);
    const LoadedKernels::Shape& shape = loaded.shapes[index];
    RetryWithAllMemory([&] {
      queue().Launch(*loaded.module, index, shape.grid, Blocks(buffers),
                     {shape.columns, parameter});
    });
  }

  void Copy(const sdk::Memory& from, sdk::Memory& to, size_t bytes) override {
    if (bytes == 0) return;
    RetryWithAllMemory([&] { queue().Copy(PooledMemory::Of(from), PooledMemory::Of(to), bytes); });
  }

  void Call(const compiler::LibraryCall& call, std::span<sdk::Memory* const> buffers) override {
    RetryWithAllMemory([&] { queue().Call(call, Blocks(buffers)); });
  }

  void Finish() override {
    if (!std::exchange(queue_busy_, false)) return;
    try {
      open().driver->Finish();
    } catch (...) {
      open().pool.QueueEnded();
      throw;
    }
    open().pool.QueueEnded();
  }

 private:
  struct Open {
    Open(const Adapter& adapter, const PoolLimits& limits)
        : driver(adapter.open()),
          pool(*driver, limits.most_idle_bytes, limits.budget),
          staging(*driver, /*direct=*/adapter.is_cpu) {}

    std::unique_ptr<Driver> driver;
    MemoryPool pool;
    Staging staging;
  };

  Open& open() {
    const std::lock_guard lock(open_mutex_);
    if (!open_) open_ = std::make_unique<Open>(adapter_, limits_);
    return *open_;
  }

  Driver& queue() {
    Open& opened = open();
    if (!std::exchange(queue_busy_, true)) opened.pool.QueueStarts();
    return *opened.driver;
  }

  template <typename Action>
  static bool RunsOutOfMemory(const Action& action) {
    try {
      action();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kResourceExhausted) return true;
      throw;
    }
    return false;
  }

  // Any call may need memory: some drivers put off an allocation until its first use.
  template <typename Action>
  void RetryWithIdleMemory(const Action& action) {
    if (!RunsOutOfMemory(action)) return;
    open().pool.Trim();
    action();
  }

  // For the thread that feeds the queue. What queued work has dropped is idle once that has ended.
  template <typename Action>
  void RetryWithAllMemory(const Action& action) {
    if (!RunsOutOfMemory(action)) return;
    Finish();
    open().pool.Trim();
    action();
  }

  std::span<const Block> Blocks(std::span<sdk::Memory* const> buffers) {
    blocks_.clear();
    for (const sdk::Memory* buffer : buffers) blocks_.push_back(PooledMemory::Of(*buffer));
    return blocks_;
  }

  std::unique_ptr<Module> Build(const std::string& source, int kernels) {
    if (!settings_.dump_dir.empty()) {
      MakeFolder(settings_.dump_dir);
      WriteFile(fmt::format("{}/{:016x}.{}", settings_.dump_dir, StableHash(source),
                            adapter_.dialect == compiler::Dialect::kCuda ? "cu" : "cl"),
                source);
    }
    Driver& driver = *open().driver;
    const std::string key =
        fmt::format("{}\n{}\n{}", adapter_.toolchain, settings_.compiler_flags, source);
    if (const std::optional<std::string> binary = cache_.Get(key)) {
      try {
        return driver.Load(*binary, kernels);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
        // A driver may change without changing its version. Compiling again mends the entry.
      }
    }
    Driver::Built built = driver.Compile(source, settings_.compiler_flags, kernels);
    if (const std::string warning = WarningIn(built.log); !warning.empty()) {
      // It is not cached, so that whether a warning comes does not depend on earlier runs.
      sdk::WarnHost({warning_category::kCompilerLog,
                     fmt::format("the compiler for {} said: {}", adapter_.kind, warning)});
    } else if (const std::string binary = cache_.enabled() ? built.module->Binary() : "";
               !binary.empty()) {
      cache_.Put(key, binary);
    }
    return std::move(built.module);
  }

  Adapter adapter_;
  Settings settings_;
  PoolLimits limits_;
  DiskCache cache_;

  std::mutex open_mutex_;
  std::unique_ptr<Open> open_;

  // These belong to the thread that feeds the queue.
  bool queue_busy_ = false;
  std::vector<Block> blocks_;
};

}  // namespace

Settings::Settings(sdk::CreateOptions& options)
    : cache_dir(options.Text("cache_dir", DiskCache::DefaultFolder())),
      dump_dir(options.Text("dump_dir", "")),
      compiler_flags(options.Text("compiler_flags", "")),
      pool_memory(options.Bool("pool_memory", true)),
      host_memory_limit(
          static_cast<size_t>(options.Integer("host_memory_limit_mib", 0, 1, INT32_MAX)) << 20) {}

std::vector<PoolLimits> LimitsOfPools(std::span<const Adapter> adapters, const Settings& settings) {
  const auto sharers =
      static_cast<size_t>(std::ranges::count_if(adapters, &Adapter::shares_host_memory));
  std::shared_ptr<HostBudget> budget;
  if (sharers > 0) {
    budget = std::make_shared<HostBudget>(
        settings.host_memory_limit > 0 ? settings.host_memory_limit : DefaultHostLimit());
  }
  std::vector<PoolLimits> all;
  for (const Adapter& adapter : adapters) {
    PoolLimits limits{.most_idle_bytes = adapter.memory_bytes / 2};
    if (adapter.shares_host_memory) {
      // The host's memory is wanted back sooner, and one device cannot free what another keeps.
      limits.most_idle_bytes = std::min(adapter.memory_bytes, budget->limit() / sharers) / 4;
      limits.budget = budget;
    }
    if (!settings.pool_memory) limits.most_idle_bytes = 0;
    all.push_back(std::move(limits));
  }
  return all;
}

std::vector<std::unique_ptr<sdk::Device>> MakeDevices(std::vector<Adapter> adapters,
                                                      const Settings& settings) {
  std::vector<std::unique_ptr<sdk::Device>> devices;
  devices.reserve(adapters.size());
  const std::vector<PoolLimits> limits = LimitsOfPools(adapters, settings);
  for (size_t i = 0; i < adapters.size(); ++i) {
    Adapter& adapter = adapters[i];
    // Not a bool, since JAX aborts on a device that has one.
    if (adapter.shares_host_memory) adapter.attributes["shares_host_memory"] = int64_t{1};
    devices.push_back(std::make_unique<DriverDevice>(std::move(adapter), settings, limits[i]));
  }
  return devices;
}

}  // namespace assay::accelerator
