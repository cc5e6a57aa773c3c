#include <algorithm>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"

namespace assay::suite {
namespace {

using test::Ramp;

// Small and large, because plugins often copy small arrays at once.
constexpr std::array<int64_t, 2> kSizes = {256, 1 << 22};

ASSAY_CASE("async/download/held_source", "ASYNC-2", .needs = {Feature::kHeldBuffers}) {
  test::HeldBuffer source = Hold(Ramp<float>(1024));
  const Download download(source.buffer());
  EXPECT_TRUE(test::IsPending(download.done()));

  source.Release();
  test::Await(download.done());
  EXPECT_TRUE(test::IsEqualTo(download.array(), Ramp<float>(1024)));
}

ASSAY_CASE("async/download/ready_means_readable", "ASYNC-3") {
  for (const int64_t size : kSizes) {
    const auto input = Ramp<float>(size);
    const auto expected = Ramp<float>(size, 1);
    const Executable add_one = Compile(test::AddOne(input.type()));
    const Download download(add_one(Put(input))[0]);
    download.done().Wait();
    // The end is written last, so it is looked at first, before a late copy can catch up.
    const auto tail = [](const HostArray& array) { return array.bytes().last(sizeof(float)); };
    const bool complete = std::ranges::equal(tail(download.array()), tail(expected));
    EXPECT_TRUE(complete) << "the last element was not there when the event became ready";
    EXPECT_TRUE(test::IsEqualTo(download.array(), expected));
  }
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
