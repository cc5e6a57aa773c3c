// Copies that return before they end, and the host memory that they use.
#include <algorithm>
#include <cstring>
#include <thread>

#include "assay/conformance/suites/async/gate.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

using test::BecomesEqualTo;
using test::Download;
using test::Ramp;
using enum Gate::Calls;

// Small and large, because plugins often copy small arrays at once. A late copy can win any one
// race, so there are several.
constexpr std::array<int64_t, 5> kSizes = {256, 1 << 20, 1 << 21, 1 << 22, 1 << 23};

ASSAY_CASE("async/download/held_source", "ASYNC-2") {
  Gate::Around(context(), Ramp<float>(1024), kMustReturn, [&](Gate& source) {
    const Download download(source.buffer());
    source.ExpectPending(download.done(), "the copy");

    source.Open();
    test::Await(download.done());
    EXPECT_TRUE(test::IsEqualTo(download.array(), Ramp<float>(1024)));
  });
}

ASSAY_CASE("async/copy/held_source", "ASYNC-21", .needs = {Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  Gate::Around(context(), Ramp<float>(1024), kMustReturn, [&](Gate& source) {
    const Buffer copy = CopyToDevice(source.buffer(), devices()[1]);
    source.ExpectPending(copy.Ready(), "the copy");

    source.Open();
    context().Require("ASYNC-13", BecomesEqualTo(copy, Ramp<float>(1024)));
  });
}

// Nothing can hold a copy of data that is there, so it is large, and must be found pending just
// once. One that shares the memory and copies nothing passes by being far quicker than a copy on
// the host.
void ExpectCopyReturnsEarly(CaseContext& context, const HostArray& array,
                            const std::function<Future()>& start) {
  using Clock = std::chrono::steady_clock;
  context.findings.timed = true;
  HostArray scratch = array;
  Clock::duration call = Clock::duration::max();
  Clock::duration host_copy = call;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const Clock::time_point before = Clock::now();
    const Future done = start();
    const bool pending = !done.IsReady();
    call = std::min(call, Clock::now() - before);
    test::Await(done);
    if (pending) return;
    const Clock::time_point middle = Clock::now();
    std::memcpy(scratch.bytes().data(), array.bytes().data(), array.bytes().size());
    host_copy = std::min(host_copy, Clock::now() - middle);
  }
  if (call > host_copy / 8)
    ADD_FAILURE() << "each time, the call returned only once it had copied "
                  << (array.bytes().size() >> 20) << " MiB";
}

constexpr int64_t kLargeCopy = 1 << 24;

ASSAY_CASE("async/download/returns_early", "ASYNC-19") {
  const auto array = Ramp<float>(kLargeCopy);
  const Buffer source = Put(array);
  test::Await(source.Ready());
  std::vector<std::unique_ptr<Download>> downloads;
  ExpectCopyReturnsEarly(context(), array, [&] {
    return downloads.emplace_back(std::make_unique<Download>(source))->done();
  });
}

ASSAY_CASE("async/upload/returns_early", "ASYNC-19") {
  // If a call fails, it is never freed, since the plugin may still be reading it.
  const auto* const array = new Array<float>(Ramp<float>(kLargeCopy));
  std::vector<internal::Upload> uploads;
  ExpectCopyReturnsEarly(context(), *array, [&] {
    uploads.push_back(
        internal::StartUpload(device(), array->type(), array->begin(),
                              PJRT_HostBufferSemantics_kImmutableUntilTransferCompletes));
    return uploads.back().buffer.Ready();
  });
  for (const internal::Upload& upload : uploads) test::Await(upload.done_with_host_array);
  delete array;
}

ASSAY_CASE("async/copy/returns_early", "ASYNC-19", .needs = {Feature::kSeveralDevices}) {
  RequireSeveral(devices());
  const auto array = Ramp<float>(kLargeCopy);
  const Buffer source = Put(array);
  test::Await(source.Ready());
  std::vector<Buffer> copies;
  ExpectCopyReturnsEarly(context(), array, [&] {
    return copies.emplace_back(CopyToDevice(source, devices()[1])).Ready();
  });
}

ASSAY_CASE("async/upload/in_parts", "ASYNC-3", .needs = {Feature::kHeldBuffers}) {
  test::HeldBuffer held = Hold(Ramp<float>(1024));
  held.FeedPart(1000);
  EXPECT_TRUE(test::IsPending(held.buffer())) << "with 1,000 of its 4,096 bytes";
  held.Release();
  EXPECT_TRUE(BecomesEqualTo(held.buffer(), Ramp<float>(1024)));
}

// `wait` is one way to learn that the copy has ended. It calls `look` the moment that it does.
using Wait = std::function<void(const Future& done, const std::function<void()>& look)>;

void CheckReadyMeansReadable(const Device& device, const Wait& wait) {
  for (const int64_t size : kSizes) {
    const auto input = Ramp<float>(size);
    const auto expected = Ramp<float>(size, 1);
    const Executable add_one = device.Compile(Program(ir::Print(AddOne(input.type()))));
    const Download download(add_one(device.Put(input))[0]);
    // The end is written last, so it is what shows a copy that is still going.
    float last = 0;
    wait(download.done(), [&] {
      std::memcpy(&last, download.array().bytes().last(sizeof(last)).data(), sizeof(last));
    });
    test::Await(download.done());
    EXPECT_EQ(last, expected[size - 1])
        << "the last element was not there when the event became ready";
    EXPECT_TRUE(test::IsEqualTo(download.array(), expected));
  }
}

ASSAY_CASE("async/download/ready_means_readable/awaited", "ASYNC-3") {
  CheckReadyMeansReadable(device(), [&](const Future& done, const auto& look) {
    context().WithDeadline("PJRT_Event_Await", [&] {
      done.Wait();
      look();
    });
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

void CheckSourceIsFree(const CaseContext& context, const Device& device,
                       PJRT_HostBufferSemantics semantics) {
  for (const int64_t size : kSizes) {
    auto source = Ramp<float>(size);
    std::vector<Buffer> uploaded;
    context.WithDeadline("an upload", [&] {
      const auto upload = internal::StartUpload(device, source.type(), source.begin(), semantics);
      uploaded.push_back(upload.buffer);
      if (semantics == PJRT_HostBufferSemantics_kImmutableUntilTransferCompletes)
        upload.done_with_host_array.Wait();
      std::fill(std::reverse_iterator(source.end()), std::reverse_iterator(source.begin()), -1);
    });
    EXPECT_TRUE(BecomesEqualTo(uploaded.at(0), Ramp<float>(size)));
  }
}

// A plugin may put off only the copies that need rearranging.
ASSAY_CASE("async/upload/strided_during_call", "ASYNC-4") {
  constexpr int64_t kSide = 1024;
  auto expected = Array<float>::Zeros({kSide, kSide});
  float* const values = expected.begin();
  for (int64_t row = 0; row < kSide; ++row) {
    for (int64_t column = 0; column < kSide; ++column)
      values[row * kSide + column] = static_cast<float>(column * kSide + row);
  }
  for (int round = 0; round < 3; ++round) {
    auto source = Ramp<float>(kSide * kSide);
    const internal::Upload upload =
        internal::StartUpload(device(), expected.type(), source.begin(),
                              PJRT_HostBufferSemantics_kImmutableOnlyDuringCall, {4, 4 * kSide});
    std::ranges::fill(source, -1);
    EXPECT_TRUE(BecomesEqualTo(upload.buffer, expected));
  }
}

ASSAY_CASE("async/upload/only_during_call", "ASYNC-4") {
  CheckSourceIsFree(context(), device(), PJRT_HostBufferSemantics_kImmutableOnlyDuringCall);
}

ASSAY_CASE("async/upload/until_transfer_completes", "ASYNC-4") {
  CheckSourceIsFree(context(), device(), PJRT_HostBufferSemantics_kImmutableUntilTransferCompletes);
}

// The buffer is destroyed while work still needs it. If the plugin says by then that it is done
// with the array, that is overwritten.
void CheckSharedSource(CaseContext& context, const Device& device,
                       PJRT_HostBufferSemantics semantics) {
  const Executable add = device.Compile(Program(ir::Print(AddTwo(kSharedSize))));
  Gate::Around(context, Array<float>::Zeros({kSharedSize}), kMayBlock, [&](Gate& gate) {
    const std::span<float> source = SharedRamp();
    std::optional<internal::Upload> upload =
        internal::StartUpload(device, {ElementType::kF32, {kSharedSize}}, source.data(), semantics);
    const Future done = upload->done_with_host_array;
    const Buffer sum = add(gate.buffer(), upload->buffer)[0];
    upload.reset();
    if (done.IsReady()) std::ranges::fill(source, -1);
    gate.Open();
    EXPECT_TRUE(BecomesEqualTo(sum, Ramp<float>(kSharedSize)));
    EXPECT_TRUE(done.WaitFor(test::Environment().patience / 4))
        << "done_with_host_buffer never came, though the buffer was destroyed";
  });
}

ASSAY_CASE("async/upload/immutable_zero_copy", "ASYNC-4") {
  CheckSharedSource(context(), device(), PJRT_HostBufferSemantics_kImmutableZeroCopy);
}

ASSAY_CASE("async/upload/mutable_zero_copy", "ASYNC-4") {
  CheckSharedSource(context(), device(), PJRT_HostBufferSemantics_kMutableZeroCopy);
}

ASSAY_CASE("async/upload/immutable_zero_copy_donated", "ASYNC-4") {
  const ScopedWarningFilters filters("ignore:unused_donation");
  const std::span<float> source = SharedRamp();
  const internal::Upload upload =
      internal::StartUpload(device(), {ElementType::kF32, {kSharedSize}}, source.data(),
                            PJRT_HostBufferSemantics_kImmutableZeroCopy);
  ErrorOfRun(Compile(Overwrite(kSharedSize)), {upload.buffer});  // It may refuse the donation.
  EXPECT_EQ(source[0], 0) << "the plugin wrote to an array that it had promised not to change";
}

}  // namespace
}  // namespace assay::suite
