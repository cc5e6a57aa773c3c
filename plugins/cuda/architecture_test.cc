#include "assay/plugins/cuda/architecture.h"

#include <gtest/gtest.h>

#include "assay/core/base/fail.h"

namespace assay::cuda {
namespace {

const NvrtcRelease kTwelve{12, 4, {50, 60, 70, 75, 80, 90}};
const NvrtcRelease kThirteen{13, 0, {75, 80, 90, 100}};
const NvrtcRelease kFourteen{14, 0, {80, 90, 100}};

// "12 sm_70", or the error. The newest of `installed` comes first.
std::string Choice(int capability, const std::vector<NvrtcRelease>& installed) {
  const auto find = [&](int newest) {
    for (const NvrtcRelease& release : installed) {
      if (release.major <= newest) return release;
    }
    Fail(ErrorCode::kUnavailable, "no libnvrtc.so.{}", newest);
  };
  try {
    const NvrtcRelease chosen = ReleaseFor(capability, installed[0], find);
    return fmt::format("{} {}", chosen.major, ArchitectureFor(chosen, capability));
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kUnavailable);
    return error.what();
  }
}

TEST(NvrtcChoice, IsTheNewestThatServesTheDevice) {
  EXPECT_EQ(Choice(75, {kThirteen, kTwelve}), "13 sm_75");
  EXPECT_EQ(Choice(70, {kThirteen, kTwelve}), "12 sm_70");
  EXPECT_EQ(Choice(75, {kFourteen, kThirteen, kTwelve}), "13 sm_75");
  EXPECT_EQ(Choice(70, {kFourteen, kThirteen, kTwelve}), "12 sm_70");
  EXPECT_EQ(Choice(75, {kFourteen, kTwelve}), "12 sm_75");
}

TEST(NvrtcChoice, GivesPtxToADeviceThatItDoesNotKnow) {
  EXPECT_EQ(Choice(120, {kThirteen, kTwelve}), "13 compute_100");
  EXPECT_EQ(Choice(61, {kThirteen, kTwelve}), "12 compute_60");
}

TEST(NvrtcChoice, SaysWhyNoneServes) {
  EXPECT_EQ(Choice(70, {kThirteen}),
            "NVRTC 13.0 no longer compiles for compute capability 7.0, and there is no older one "
            "to use (no libnvrtc.so.12)");
  EXPECT_EQ(Choice(35, {kThirteen, kTwelve}),
            "NVRTC 12.4 no longer compiles for compute capability 3.5");
}

}  // namespace
}  // namespace assay::cuda
