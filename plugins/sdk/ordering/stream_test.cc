#include "assay/plugins/sdk/ordering/stream.h"

#include <gtest/gtest.h>

#include <future>

#include "assay/core/base/array.h"

namespace assay::sdk {
namespace {

// Its memory is the host's, and in place of each kernel it calls `launch`.
class HollowDevice : public Device {
 public:
  std::string kind() const override { return "hollow"; }
  compiler::Target target() const override { return {}; }
  std::unique_ptr<Kernels> Compile(std::span<const compiler::Kernel> /*kernels*/) override {
    return std::make_unique<Kernels>();
  }
  std::unique_ptr<Memory> Allocate(size_t bytes) override { return std::make_unique<Bytes>(bytes); }
  void Write(Memory& to, size_t offset, std::span<const std::byte> from) override {
    std::ranges::copy(from, &static_cast<Bytes&>(to).bytes[offset]);
  }
  void Read(const Memory& from, std::span<std::byte> to) override {
    std::ranges::copy(static_cast<const Bytes&>(from).bytes, to.begin());
  }
  void Launch(const Kernels& /*kernels*/, int /*index*/, std::span<Memory* const> /*buffers*/,
              int64_t /*parameter*/) override {
    ++launches;
    launch();
  }
  void Copy(const Memory& from, Memory& to, size_t /*bytes*/) override {
    Write(to, 0, static_cast<const Bytes&>(from).bytes);
  }
  void Finish() override {}

  std::atomic<int> launches = 0;
  std::function<void()> launch = [] {};

 private:
  struct Bytes : Memory {
    explicit Bytes(size_t size) : bytes(size) {}
    std::vector<std::byte> bytes;
  };
};

class Ordering : public testing::Test {
 protected:
  static constexpr int kMostInFlight = 2;
  static constexpr int64_t kElements = 100'000;  // Too many to be copied on the caller's thread.

  Ordering() { Open(/*most_inline_work=*/-1); }
  ~Ordering() override { stream_->Drain(); }

  void Open(double most_inline_work) {
    auto device = std::make_unique<HollowDevice>();
    device_ = device.get();
    stream_ = std::make_shared<Stream>(std::move(device), kMostInFlight, most_inline_work);
    program_ = KernelCompiler()->Compile(stream_->device(), Source(R"(
      func.func @main(%x: tensor<100000xi32>) -> tensor<100000xi32> {
        %0 = stablehlo.negate %x : tensor<100000xi32>
        return %0 : tensor<100000xi32>
      })"));
  }

  ContentsPtr Upload() {
    return stream_->Upload(sevens_.type(), sevens_.bytes().data(), {}, /*now=*/false);
  }
  ContentsPtr Negate(const ContentsPtr& input) {
    return stream_->Execute(program_, {input}).outputs[0];
  }
  Outcome Download(const ContentsPtr& source) {
    return stream_->Download(source, landed_.bytes().data(), {0})->Wait();
  }

  ContentsPtr Held() const { return stream_->Promise(sevens_.type()); }
  // Through the stream's own transfers, as an application would.
  void Release(const ContentsPtr& held) {
    const ContentsPtr uploaded = Upload();
    EXPECT_FALSE(uploaded->ready->Wait());
    held->memory = uploaded->memory;
    held->ready->Finish(std::nullopt);
  }

  HollowDevice* device_ = nullptr;
  std::shared_ptr<Stream> stream_;
  std::shared_ptr<const Program> program_;
  const Array<int32_t> sevens_{{kElements}, std::vector<int32_t>(kElements, 7)};
  Array<int32_t> landed_ = Array<int32_t>::Zeros({kElements});
};

TEST_F(Ordering, WorkThatWaitsHoldsUpNoOtherWork) {
  const ContentsPtr held = Held();
  const ContentsPtr waiting = Negate(held);
  const ContentsPtr copy = stream_->CopyFrom(held);
  EXPECT_FALSE(Negate(Upload())->ready->Wait());
  EXPECT_FALSE(waiting->ready->IsFinished());
  EXPECT_EQ(device_->launches, 1);

  Release(held);
  EXPECT_FALSE(waiting->ready->Wait());
  EXPECT_FALSE(Download(copy));
  EXPECT_TRUE(landed_ == sevens_);
}

TEST_F(Ordering, AnErrorReachesEveryDependentAndRunsNone) {
  const ContentsPtr held = Held();
  ContentsPtr last = Negate(held);
  for (int i = 0; i < 20'000; ++i) last = stream_->CopyFrom(last);  // Recursion would overflow.
  held->ready->Finish(Error(ErrorCode::kAborted, "lost"));
  EXPECT_STREQ(Download(Negate(last)).value_or(Error(ErrorCode::kInternal, "")).what(), "lost");
  EXPECT_EQ(device_->launches, 0);
}

TEST_F(Ordering, AFailedLaunchGivesBackItsPlaceAndSpoilsNoOtherWork) {
  device_->launch = [] { throw Error(ErrorCode::kInternal, "fault"); };
  for (int i = 0; i <= kMostInFlight; ++i) EXPECT_TRUE(Download(Negate(Upload())));
  device_->launch = [] {};
  EXPECT_FALSE(Download(Negate(Upload())));
}

TEST_F(Ordering, ExecuteWaitsAtTheLimitAndTransfersDoNot) {
  const ContentsPtr held = Held();
  for (int i = 0; i < kMostInFlight; ++i) Negate(held);
  std::future<bool> saw_release = std::async(std::launch::async, [&] {
    Negate(held);
    return held->ready->IsFinished();
  });
  EXPECT_EQ(saw_release.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  EXPECT_FALSE(Download(Upload()));
  Release(held);
  EXPECT_TRUE(saw_release.get());
}

TEST_F(Ordering, OnlySmallWorkWithReadyInputsRunsOnTheCallersThread) {
  const auto runs_here = [&](double most_inline_work, bool is_ready) {
    Open(most_inline_work);
    std::thread::id runner;
    device_->launch = [&] { runner = std::this_thread::get_id(); };
    const ContentsPtr input = Held();
    if (is_ready) Release(input);
    const ContentsPtr output = Negate(input);
    if (!is_ready) Release(input);
    EXPECT_FALSE(output->ready->Wait());
    return runner == std::this_thread::get_id();
  };
  EXPECT_TRUE(runs_here(1e9, /*is_ready=*/true));
  EXPECT_FALSE(runs_here(1e9, /*is_ready=*/false));
  EXPECT_FALSE(runs_here(10, /*is_ready=*/true));
}

}  // namespace
}  // namespace assay::sdk
