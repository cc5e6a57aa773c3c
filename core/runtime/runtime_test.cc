// The runtime, on our plugin and on a stranger's.
#include <cstdlib>
#include <future>
#include <thread>

#include "assay/core/assay.h"
#include "assay/core/testing/support.h"

namespace assay {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;

constexpr const char* kDouble = R"(func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = stablehlo.add %x, %x : tensor<2xi32>
  return %0 : tensor<2xi32>
})";

Array<int32_t> Pair(int32_t first) { return Array<int32_t>({2}, {first, first + 1}); }

class OnConfig : public testing::TestWithParam<std::string> {
 protected:
  static Device Find(const std::string& index) {
    return Runtime::Load().FindDevice(GetParam() + ":" + index);
  }
};

TEST_P(OnConfig, ABufferOutlivesEverythingThatMadeIt) {
  const Buffer output = [] {
    const Device device = Find("0");
    return device.Compile(Program(kDouble))(device.Put(Pair(1)))[0];
  }();
  EXPECT_TRUE(output.Get<int32_t>() == Array<int32_t>({2}, {2, 4}));
  EXPECT_THROW(output.Get<float>(), Error);
}

TEST_P(OnConfig, RunsOnASecondDeviceAndRefusesBuffersOfAnother) {
  const Runtime runtime = Runtime::Load();
  const Device first = runtime.FindDevice(GetParam());
  const Device second = runtime.FindDevice(GetParam() + ":1");
  const Executable twice = second.Compile(Program(kDouble));
  const Buffer input = first.Put(Pair(3));
  EXPECT_TRUE(Says(ErrorOf([&] { twice(input); }), {"argument 0 is on " + GetParam() + ":0"}));
  const Buffer output = twice(input.CopyTo(second))[0];
  EXPECT_TRUE(output.device() == second);
  EXPECT_EQ(output.CopyTo(runtime.FindDevice("cpu")).Get<int32_t>()[1], 8);
}

TEST_P(OnConfig, FuturesWaitAndCallBack) {
  const Device device = Find("0");
  const Buffer input = device.Put(Pair(1));
  const Executable::Execution execution = device.Compile(Program(kDouble)).Launch({&input, 1});
  const auto succeeded = std::make_shared<std::promise<bool>>();
  execution.done.OnReady(
      [succeeded](const Error* error) { succeeded->set_value(error == nullptr); });
  EXPECT_TRUE(execution.done.WaitFor(std::chrono::minutes(1)));
  EXPECT_TRUE(execution.done.IsReady());
  EXPECT_TRUE(succeeded->get_future().get());
}

TEST_P(OnConfig, ThreadsShareOneStartOfTheConfig) {
  const Runtime runtime = Runtime::Load();
  std::vector<std::future<Device>> found;
  found.reserve(4);
  for (int i = 0; i < 4; ++i) {
    found.push_back(std::async(std::launch::async, [&, i] {
      const Device device = runtime.FindDevice(GetParam());
      EXPECT_EQ(device.Compile(Program(kDouble))(device.Put(Pair(i)))[0].Get<int32_t>()[0], 2 * i);
      return device;
    }));
  }
  for (auto& device : found) EXPECT_TRUE(device.get() == runtime.FindDevice(GetParam()));
}

TEST_P(OnConfig, ACustomCallForAnotherPlatformSaysSo) {
  const auto complaint = [](const std::string& call) {
    return ErrorOf([&] {
      Find("0").Compile(
          Program("func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {\n%0 = " + call +
                  " : (tensor<2xf32>) -> tensor<2xf32>\nreturn %0 : tensor<2xf32> }"));
    });
  };
  EXPECT_TRUE(
      Says(complaint("stablehlo.custom_call @cusolver_getrf_ffi(%x) {api_version = 4 : i32}"),
           {"cusolver_getrf_ffi is meant for another platform, cuda, and this device's is cpu"}));
  EXPECT_TRUE(
      Says(complaint(R"("stablehlo.custom_call"(%x) {call_target_name = "tpu_custom_call"})"),
           {"another platform, tpu"}));
  EXPECT_TRUE(
      Says(complaint("stablehlo.custom_call @lapack_sgetrf_ffi(%x) {api_version = 4 : i32}"),
           {"jaxlib"}));
  EXPECT_FALSE(Says(complaint("stablehlo.custom_call @my_cuda_like(%x)"), {"another platform"}));
}

INSTANTIATE_TEST_SUITE_P(Runtime, OnConfig, testing::Values(ASSAY_TEST_CONFIGS));

TEST(Runtime, ConfigsThatDoNotStartSayWhyAndOthersStillDo) {
  const testing_support::TempFolder folder;
  folder.Write("junk.so", std::string(100, 'x'));
  const std::string file = folder.Write("c.toml", R"(include = "default"
    backends.junk.plugin = "./junk.so"
    configs.junk = { backend = "junk" }
    configs.typo = { backend = "cpu", options = { device_cuont = 2 } }
    configs.needs_env = { backend = "cpu", env = { ASSAY_TEST_UNSET = "1" } }
    configs.needs_h100 = { backend = "cpu", requires = { device_kind = "H100" } }
    configs.needs_two = { backend = "cpu", requires = { device_count = 2 } }
    configs.third = { backend = "cpu", options = { device_count = 4 }, device = "gpu,cpu:2" })");
  std::vector<std::string> warnings;
  const WarningHandler before =
      SetWarningHandler([&](const Warning& warning) { warnings.push_back(warning.message); });
  const Runtime runtime =
      Runtime::Load({.enable_backends = {{"junk", "cpu"}}, .config_file = file});
  EXPECT_EQ(runtime.FindDevice("junk,cuda:0,cpu").name(), "cpu:0");
  EXPECT_EQ(runtime.FindDevice("junk,third").id(), 2);
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_TRUE(Says(warnings[0], {"junk is broken", "not a shared library"}));

  EXPECT_EQ(runtime.Status("typo").state, ConfigStatus::State::kBroken);
  EXPECT_EQ(runtime.Status("needs_env").state, ConfigStatus::State::kAbsent);
  EXPECT_EQ(std::getenv("ASSAY_TEST_UNSET"), nullptr);
  EXPECT_TRUE(Says(ErrorOf([&] { runtime.FindDevice("gpu"); }),
                   {"NOT_FOUND", "cpu_x8: 8 cpu devices", "did you mean 'device_count'",
                    "ASSAY_TEST_UNSET=1", "kind \"H100\"", "requires 2 devices"}));
  EXPECT_TRUE(Says(ErrorOf([&] { runtime.FindDevice("cpu,cdua"); }), {"did you mean 'cuda'"}));
  EXPECT_EQ(runtime.Devices().size(), 10);
  SetWarningHandler(before);
}

TEST(Runtime, AnEmptySelectionIsAnError) {
  EXPECT_TRUE(Says(ErrorOf([] { Runtime::Load({.enable_backends = std::vector<std::string>()}); }),
                   {"selection is empty"}));
}

}  // namespace
}  // namespace assay
