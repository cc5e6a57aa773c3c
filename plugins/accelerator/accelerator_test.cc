// The shared layer, over a driver that keeps count.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/plugins/accelerator/compiler_log.h"
#include "assay/plugins/accelerator/device.h"
#include "assay/plugins/accelerator/memory_pool.h"
#include "assay/plugins/accelerator/staging.h"

namespace assay::accelerator {
namespace {

using Bytes = std::vector<std::byte>;

// A transfer happens only when it is waited for.
class LateChannel final : public Channel {
 public:
  explicit LateChannel(size_t bytes) : staging_(bytes) {}

  std::byte* staging() override { return staging_.data(); }
  void StartUpload(std::span<const std::byte> from, Block to, size_t offset) override {
    pending_ = [=] { std::copy_n(from.data(), from.size(), static_cast<std::byte*>(to) + offset); };
  }
  void StartDownload(Block from, size_t offset, std::span<std::byte> to) override {
    pending_ = [=] { std::copy_n(static_cast<std::byte*>(from) + offset, to.size(), to.data()); };
  }
  void Wait() override { std::exchange(pending_, nullptr)(); }

 private:
  Bytes staging_;
  std::function<void()> pending_;
};

struct CountingDriver final : Driver {
  Block Allocate(size_t bytes) override {
    if (used + bytes > 10'000) Fail(ErrorCode::kResourceExhausted, "full");
    used += bytes;
    ++allocations;
    return new size_t(bytes);
  }
  void Free(Block block) noexcept override {
    used -= *std::unique_ptr<size_t>(static_cast<size_t*>(block));
  }
  std::unique_ptr<Channel> OpenChannel(size_t staging_bytes) override {
    ++channels;
    return std::make_unique<LateChannel>(staging_bytes);
  }
  Built Compile(const std::string& /*source*/, const std::string& /*flags*/,
                int /*kernels*/) override {
    return {};
  }
  std::unique_ptr<Module> Load(const std::string& /*binary*/, int /*kernels*/) override {
    return {};
  }
  void Launch(const Module& /*module*/, int /*index*/, compiler::Grid /*grid*/,
              std::span<const Block> /*buffers*/, std::array<int64_t, 2> /*scalars*/) override {}
  void Copy(Block /*from*/, Block /*to*/, size_t /*bytes*/) override {}
  void Finish() override {}

  size_t used = 0;
  int allocations = 0;
  int channels = 0;
};

TEST(MemoryPool, GivesABlockThatMayBeInUseOnlyToTheQueue) {
  CountingDriver driver;
  MemoryPool pool(driver, 10'000);
  const MemoryPool::Lease first = pool.Take(1000, /*for_queue=*/true);
  pool.QueueStarts();
  pool.Give(first);
  const MemoryPool::Lease upload = pool.Take(1000, /*for_queue=*/false);
  EXPECT_NE(upload.block, first.block);
  EXPECT_EQ(pool.Take(999, /*for_queue=*/true).block, first.block);
  pool.Give(first);
  pool.Trim();
  EXPECT_EQ(driver.used, 2048);
  pool.QueueEnded();
  EXPECT_EQ(pool.Take(1000, /*for_queue=*/false).block, first.block);
  EXPECT_EQ(driver.allocations, 2);
  for (const MemoryPool::Lease& lease : {first, upload}) pool.Give(lease);
}

TEST(MemoryPool, HandsIdleBlocksBackPastItsLimitAndWhenMemoryRunsOut) {
  CountingDriver driver;
  {
    MemoryPool pool(driver, 5000);
    for (const size_t bytes : {512, 4096, 1024}) pool.Give(pool.Take(bytes, false));
    EXPECT_EQ(driver.used, 512 + 1024);
    pool.Give(pool.Take(9000, false));
    EXPECT_THROW(pool.Take(20'000, false), Error);
    pool.QueueStarts();
    pool.Give(pool.Take(0, true));
    EXPECT_FALSE(pool.WaitsForQueue());
    pool.Give(pool.Take(6000, true));
    EXPECT_TRUE(pool.WaitsForQueue());
  }
  EXPECT_EQ(driver.used, 0);
}

TEST(MemoryPool, KeepsToTheHostsBudgetThoughTheDriverWouldGiveMore) {
  const auto budget = std::make_shared<HostBudget>(4096);
  CountingDriver driver;
  MemoryPool pool(driver, 10'000, budget);
  MemoryPool other(driver, 0, budget);
  pool.Give(pool.Take(2048, false));
  const MemoryPool::Lease large = pool.Take(3072, false);  // The idle block makes way.
  EXPECT_EQ(driver.used, 3072);
  try {
    other.Give(other.Take(1025, false));
    ADD_FAILURE() << "the budget was passed";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kResourceExhausted);
  }
  other.Give(other.Take(1024, false));
  pool.Give(large);
}

TEST(MemoryPool, SpendsNothingOnWhatTheDriverRefuses) {
  CountingDriver driver;
  MemoryPool pool(driver, 0, std::make_shared<HostBudget>(12'000));
  EXPECT_THROW(pool.Take(11'000, false), Error);
  pool.Give(pool.Take(10'000, false));
}

TEST(PoolLimits, AreSharedByTheDevicesThatUseTheHostsMemory) {
  constexpr size_t kGibibyte = size_t{1} << 30;
  const std::vector<Adapter> adapters = {
      {.memory_bytes = 16 * kGibibyte},
      {.memory_bytes = 64 * kGibibyte, .shares_host_memory = true},
      {.memory_bytes = kGibibyte, .shares_host_memory = true}};
  sdk::CreateOptions options({{"host_memory_limit_mib", int64_t{8192}}});
  const std::vector<PoolLimits> limits = LimitsOfPools(adapters, Settings(options));
  EXPECT_EQ(limits[0].most_idle_bytes, 8 * kGibibyte);
  EXPECT_EQ(limits[0].budget, nullptr);
  EXPECT_EQ(limits[1].most_idle_bytes, kGibibyte);
  EXPECT_EQ(limits[1].budget->limit(), 8 * kGibibyte);
  EXPECT_EQ(limits[2].most_idle_bytes, kGibibyte / 4);
  EXPECT_EQ(limits[2].budget, limits[1].budget);
}

TEST(Device, SaysWithAnIntegerThatItSharesTheHostsMemory) {
  sdk::CreateOptions options({{"cache_dir", std::string()}});
  const auto devices = MakeDevices({{.shares_host_memory = true}, {}}, Settings(options));
  EXPECT_EQ(devices[0]->attributes(), (Options{{"shares_host_memory", int64_t{1}}}));
  EXPECT_EQ(devices[1]->attributes(), Options());
}

TEST(DefaultHostLimit, IsHalfOfTheLeastThatIsSpare) {
  const std::filesystem::path root = fmt::format("{}host_limit_{}", testing::TempDir(), getpid());
  const auto write = [&](const char* name, std::string_view text) {
    MakeFolder((root / name).parent_path());
    WriteFile(root / name, text);
  };
  write("proc/meminfo", "MemTotal: 64 kB\nMemAvailable: 16 kB\n");
  EXPECT_EQ(DefaultHostLimit(root), 8192);

  write("proc/self/cgroup", "4:memory:/old\n0::/job/step\n");
  write("sys/fs/cgroup/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/job/memory.max", "9000\n");
  write("sys/fs/cgroup/job/memory.stat", "file 5000\nanon 1000\n");
  EXPECT_EQ(DefaultHostLimit(root), 4000);

  write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "3000\n");
  EXPECT_EQ(DefaultHostLimit(root), 1500);
  write("sys/fs/cgroup/memory/old/memory.stat", "total_rss 3001\n");
  EXPECT_EQ(DefaultHostLimit(root), 0);
  std::filesystem::remove_all(root);
}

TEST(CompilerLog, IsAWarningOnlyForWhatACallerCanActOn) {
  const std::string note =
      "(): Warning: Function k0 is a kernel, so overriding noinline attribute. The function may "
      "be inlined when called.\n";
  EXPECT_EQ(WarningIn(note + note + "\n"), "");
  EXPECT_EQ(WarningIn("Build succeeded.\nwarning: k0 allocated 128 regs and spilled around 9"), "");
  EXPECT_EQ(WarningIn("nvrtc: warning: Architectures prior to '<compute/sm>_75' are deprecated and "
                      "may be removed in a future release\n"),
            "");

  const std::string real = "<kernel>:3:7: warning: unused variable 'x'\n  int x;\n      ^";
  EXPECT_EQ(WarningIn(note + real + "\n" + note), real);
  EXPECT_NE(WarningIn("(): Warning: Function f is recursive"), "");
}

TEST(Staging, MovesEverySizeThroughThreeChannels) {
  for (const bool direct : {false, true}) {
    CountingDriver driver;
    Staging staging(driver, direct);
    for (const size_t size : {size_t{0}, size_t{1}, Staging::kSmallBytes + 1, Staging::kPieceBytes,
                              2 * Staging::kPieceBytes + 3}) {
      std::vector<uint32_t> words(size / 4 + 1);
      std::iota(words.begin(), words.end(), 1);
      const std::span sent = std::as_bytes(std::span(words)).first(size);
      Bytes device(size + 5);
      Bytes back(size);
      staging.Upload(sent, device.data(), 5);
      staging.Download(device.data() + 5, back);
      EXPECT_TRUE(back == Bytes(sent.begin(), sent.end())) << size;
    }
    EXPECT_EQ(driver.channels, direct ? 2 : 3);
  }
}

}  // namespace
}  // namespace assay::accelerator
