#include <algorithm>
#include <cstring>
#include <thread>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/ir/printer.h"

namespace assay::suite {
namespace {

using test::Ramp;

// Small and large, because plugins often copy small arrays at once. A late copy can win any one
// race, so there are several.
constexpr std::array<int64_t, 5> kSizes = {256, 1 << 20, 1 << 21, 1 << 22, 1 << 23};

ASSAY_CASE("async/download/held_source", "ASYNC-2", .needs = {Feature::kHeldBuffers}) {
  test::HeldBuffer source = Hold(Ramp<float>(1024));
  const Download download(source.buffer());
  EXPECT_TRUE(test::IsPending(download.done()));

  source.Release();
  test::Await(download.done());
  EXPECT_TRUE(test::IsEqualTo(download.array(), Ramp<float>(1024)));
}

// `wait` is one way to learn that the copy has ended. It calls `look` the moment that it does.
using Wait = std::function<void(const Future& done, const std::function<void()>& look)>;

void CheckReadyMeansReadable(const Device& device, const Wait& wait) {
  for (const int64_t size : kSizes) {
    const auto input = Ramp<float>(size);
    const auto expected = Ramp<float>(size, 1);
    const Executable add_one = device.Compile(Program(ir::Print(test::AddOne(input.type()))));
    const Download download(add_one(device.Put(input))[0]);
    // The end is written last, so it is what shows a copy that is still going.
    float last = 0;
    wait(download.done(), [&] {
      std::memcpy(&last, download.array().bytes().last(sizeof(last)).data(), sizeof(last));
    });
    download.done().Wait();
    EXPECT_EQ(last, expected[size - 1])
        << "the last element was not there when the event became ready";
    EXPECT_TRUE(test::IsEqualTo(download.array(), expected));
  }
}

ASSAY_CASE("async/download/ready_means_readable/awaited", "ASYNC-3") {
  CheckReadyMeansReadable(device(), [](const Future& done, const auto& look) {
    done.Wait();
    look();
  });
}

ASSAY_CASE("async/download/ready_means_readable/polled", "ASYNC-3") {
  CheckReadyMeansReadable(device(), [](const Future& done, const auto& look) {
    const auto deadline = std::chrono::steady_clock::now() + test::Environment().patience;
    while (!done.IsReady()) {
      ASSERT_TRUE(std::chrono::steady_clock::now() < deadline) << "the event never became ready";
      std::this_thread::yield();
    }
    look();
  });
}

ASSAY_CASE("async/download/ready_means_readable/in_callback", "ASYNC-3") {
  CheckReadyMeansReadable(device(), [](const Future& done, const auto& look) {
    test::AwaitCallback(done, [&](const Error* /*error*/) { look(); });
  });
}

void CheckSourceIsFree(const Device& device, PJRT_HostBufferSemantics semantics) {
  for (const int64_t size : kSizes) {
    auto source = Ramp<float>(size);
    const internal::Upload upload =
        internal::StartUpload(device, source.type(), source.begin(), semantics);
    if (semantics == PJRT_HostBufferSemantics_kImmutableUntilTransferCompletes)
      upload.done_with_host_array.Wait();
    std::fill(std::reverse_iterator(source.end()), std::reverse_iterator(source.begin()), -1);
    EXPECT_TRUE(test::BecomesEqualTo(upload.buffer, Ramp<float>(size)));
  }
}

ASSAY_CASE("async/upload/only_during_call", "ASYNC-4") {
  CheckSourceIsFree(device(), PJRT_HostBufferSemantics_kImmutableOnlyDuringCall);
}

ASSAY_CASE("async/upload/until_transfer_completes", "ASYNC-4") {
  CheckSourceIsFree(device(), PJRT_HostBufferSemantics_kImmutableUntilTransferCompletes);
}

}  // namespace
}  // namespace assay::suite
