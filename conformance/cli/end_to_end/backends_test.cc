// The OpenCL, CUDA and Level Zero plugins, on PoCL and on the stand-in drivers.
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "assay/conformance/cli/testing/command.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/text/printer.h"

namespace assay::testing_support {
namespace {

using ir::OpKind;
using ir::Value;
using ir::Values;

// A test is skipped if its config cannot start here, unless ASSAY_REQUIRE_CONFIGS names that.
class BackendTest : public CommandTest {
 protected:
  virtual std::string config() const = 0;

  void SetUp() override {
    const Outcome devices = Assay("devices");
    if (devices.status == 0) return;
    const char* const required = std::getenv("ASSAY_REQUIRE_CONFIGS");
    ASSERT_EQ(std::ranges::count(SplitList(required == nullptr ? "" : required), config()), 0)
        << devices.err;
    ASSERT_TRUE(Says(devices.out, {"(absent)"}));
    GTEST_SKIP() << devices.err;
  }

  Outcome Assay(const std::string& arguments, const std::string& variables = "") const {
    return Shell("OCL_ICD_VENDORS=pocl.icd " + variables + " assay " + arguments + " --config " +
                 config());
  }

  // Some quick cases must pass, and must fail when the stand-in ignores any one of the calls.
  void ExpectEachIsNeeded(std::initializer_list<std::string> calls) const {
    const std::string certify =
        "certify --level quick --timeout 20 --filter numerics/dot_general/tiles/f32 --filter "
        "numerics/fft/small_prime/c64";
    EXPECT_TRUE(Exits(Assay(certify), 0));
    for (const std::string& call : calls)
      EXPECT_TRUE(Exits(Assay(certify, "ASSAY_STAND_IN_SKIP=" + call), 1)) << call;
  }
};

class EveryBackend : public BackendTest, public testing::WithParamInterface<std::string> {
  std::string config() const override { return GetParam(); }
};
class Emulated : public EveryBackend {};
class OpenCl : public BackendTest {
  std::string config() const override { return "opencl"; }
};
class Cuda : public BackendTest {
  std::string config() const override { return "cuda_emulated"; }
};
class LevelZero : public BackendTest {
  std::string config() const override { return "level_zero_emulated"; }
};

const auto kNamed = [](const auto& info) { return info.param; };
INSTANTIATE_TEST_SUITE_P(, EveryBackend,
                         testing::Values("opencl", "cuda_emulated", "level_zero_emulated"), kNamed);
INSTANTIATE_TEST_SUITE_P(, Emulated, testing::Values("cuda_emulated", "level_zero_emulated"),
                         kNamed);

// Whole numbers from -8 to 8, in no simple order.
Value Scrambled(ir::Builder& builder, ElementType type, const Dims& dims, int modulus = 17) {
  const Value count = Iota(builder, {ElementType::kI64, {Product(dims)}}, 0);
  const auto modulo = [](Value x, int by) { return Apply(OpKind::kRemainder, {x, Like(x, by)}); };
  return Reshape(Convert(modulo(modulo(count * count, 10'007), modulus) - Like(count, 8), type),
                 dims);
}

// What the quick level is too small to reach. Every result is exact.
ir::Module GpuShapes() {
  using enum ElementType;
  ir::Builder b;
  Values results;
  // Composing the maps x -> ax + b is associative, but its order matters.
  const auto compose = [](const Values& f) { return Values{f[0] * f[2], f[1] * f[2] + f[3]}; };
  const Values identity = {Splat(b, {kU32, {}}, 1), Splat(b, {kU32, {}}, 0)};
  for (const Dims& dims : {Dims{2, 8200, 1}, Dims{1, 2100, 3}}) {
    const Value x = Convert(Scrambled(b, kI32, dims) + Splat(b, {kI32, dims}, 9), kU32);
    results.push_back(Reduce({x + x + Like(x, 1), x}, identity, {1}, compose)[1]);
  }
  results.push_back(Dot(Scrambled(b, kI32, {17, 129}), Scrambled(b, kI32, {130, 17}),
                        {.lhs_contracting = {0}, .rhs_contracting = {1}}));
  // Some indices are out of range, and the others repeat.
  const Value indices = Scrambled(b, kI32, {700}, 60);
  for (const ElementType type : {kI8, kI32}) {
    results.push_back(Scatter(Scrambled(b, type, {40}), indices, Scrambled(b, type, {700}),
                              {.collapsed = {0}, .index_map = {0}, .index_vector = 1},
                              ir::Combiner(OpKind::kAdd)));
  }
  // More arrays than a kernel can take.
  Values parts;
  for (int i = 0; i < 520; ++i) parts.push_back(Constant(b, Array<int32_t>({2}, {i, -i - 1})));
  results.push_back(ir::Concatenate(parts, 0));
  return b.Finish(results);
}

TEST_P(EveryBackend, KernelsShapedForAGpuAgreeWithTheReference) {
  const ir::Module module = GpuShapes();
  folder_.Write("p.mlir", ir::Print(module));
  ASSERT_TRUE(Exits(Assay("run p.mlir --out o"), 0));
  const std::vector<HostArray> expected = reference::Evaluate(module, {});
  for (size_t i = 0; i < expected.size(); ++i)
    EXPECT_TRUE(ReadNpy(folder_ / ("o/" + std::to_string(i) + ".npy")) == expected[i]) << i;
}

constexpr const char* kSquares = R"(func.func @main() -> tensor<3xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<3xi32>
  %1 = stablehlo.multiply %0, %0 : tensor<3xi32>
  return %1 : tensor<3xi32>
})";

TEST_P(EveryBackend, ReusesACachedBinaryAndMendsADamagedOne) {
  folder_.Write("p.mlir", kSquares);
  // Gives the entry's inode, which each write changes.
  const auto run = [&] {
    EXPECT_TRUE(Exits(Assay("run p.mlir --out o --option cache_dir=kept"), 0));
    EXPECT_TRUE(ReadNpy(folder_ / "o/0.npy") == Array<int32_t>({3}, {0, 1, 4}));
    return Shell("stat -c %i kept/*").out;
  };
  const std::string first = run();
  EXPECT_NE(first, "");
  EXPECT_EQ(run(), first);
  ASSERT_TRUE(Exits(Shell("truncate -s -9 kept/*"), 0));
  EXPECT_NE(run(), first);
}

TEST_P(EveryBackend, PassesOnWhatItsCompilerSays) {
  folder_.Write("p.mlir", kSquares);
  const std::string run = "run p.mlir --out o --option compiler_flags=";
  const Outcome warned = Assay(run + "-Dones32=other");  // The source defines that macro too.
  EXPECT_TRUE(Exits(warned, 0));
  EXPECT_TRUE(Says(warned.err, {"assay: warning:", "ones32", "[compiler_log]"}));
  EXPECT_TRUE(Exits(Assay(run + "-Dones32=other", "ASSAY_WARNINGS=error"), 1));
  const Outcome failed = Assay(run + "-Dcolumn=+");
  EXPECT_TRUE(Exits(failed, 1));
  EXPECT_TRUE(Says(failed.err, {"failed with", "expected"}));
}

// `ci/full stand_ins` runs the whole level.
TEST_P(Emulated, PassesASampleOfTheQuickLevelAndItsKernelsCompileForHardware) {
  EXPECT_TRUE(Exits(Assay("certify --level quick --suite abi,async,warnings"), 0));
  EXPECT_TRUE(Exits(
      Assay(
          "certify --level quick --suite numerics --shard 0/4 --out out --option dump_dir=kernels"),
      0));
  EXPECT_EQ(Config(GetParam()).fields["emulated"], "true");
  // All of CUDA's. Intel's compiler is slower, so it gets those whose hash starts with 0.
  EXPECT_TRUE(Exits(Shell(std::string(ASSAY_TEST_DIR "/compile_for_hardware ") +
                          (GetParam() == "cuda_emulated" ? "kernels/*" : "kernels/0*")),
                    0));
}

TEST_F(OpenCl, PassesASampleOfTheQuickLevel) {
  EXPECT_TRUE(Exits(Assay("certify --level quick --suite numerics --shard 0/10"), 0));
  EXPECT_TRUE(Exits(Assay("certify --level quick --suite abi --suite async --suite warnings"), 0));
}

TEST_F(OpenCl, PassesSweepsWhoseKernelsCallMathOnVectors) {
  EXPECT_TRUE(
      Exits(Assay("certify --filter numerics/tanh/spread --filter numerics/rsqrt/spread"), 0));
}

TEST_F(OpenCl, TakesTheOptionsOfTheSdk) {
  EXPECT_TRUE(
      Exits(Assay("devices --option scatter_out_of_range=window --option platform_name=gpu"), 0));
}

TEST_F(OpenCl, SaysWhyItHasNoDevice) {
  EXPECT_TRUE(
      Says(Assay("devices", "OCL_ICD_VENDORS=.").out, {"(absent)", "CL_PLATFORM_NOT_FOUND_KHR"}));
  EXPECT_TRUE(
      Says(Assay("devices --option platform=acme").out, {"(absent)", "does not match \"acme\""}));
  EXPECT_TRUE(Says(Assay("devices --option platform=portable").out, {"opencl:0  cpu"}));
}

TEST_F(Cuda, FailsWithoutAWaitOrAContext) {
  ExpectEachIsNeeded({"cuStreamSynchronize", "cuEventSynchronize", "cuEventRecord",
                      "cuCtxPushCurrent", "cublasSetStream", "cufftSetStream"});
}

TEST_F(LevelZero, FailsWithoutAWait) {
  ExpectEachIsNeeded({"zeEventHostSynchronize", "zeEventHostReset", "barrier"});
}

TEST_F(Cuda, NamesTheDriversErrors) {
  EXPECT_TRUE(Says(Assay("devices", "ASSAY_STAND_IN_FAIL=cuInit").out,
                   {"(absent)", "cuInit failed with CUDA_ERROR_UNKNOWN"}));
  folder_.Write("p.mlir", kSquares);
  EXPECT_TRUE(Says(Assay("run p.mlir --out o", "ASSAY_STAND_IN_FAIL=cuLaunchKernel").err,
                   {"cuLaunchKernel failed with CUDA_ERROR_UNKNOWN"}));
}

TEST_F(LevelZero, NamesTheDriversErrors) {
  EXPECT_TRUE(Says(Assay("devices", "ASSAY_STAND_IN_FAIL=zeInit").out,
                   {"(absent)", "zeInit failed with ZE_RESULT_ERROR_"}));
  folder_.Write("p.mlir", kSquares);
  EXPECT_TRUE(Says(Assay("run p.mlir --out o", "ASSAY_STAND_IN_FAIL=zeEventHostSynchronize").err,
                   {"zeEventHostSynchronize failed with ZE_RESULT_ERROR_UNKNOWN"}));
}

TEST_F(Cuda, UsesTf32OnlyWhereBothTheOptionAndTheProgramAllowIt) {
  const auto first_element = [&](const std::string& precision, const std::string& options) {
    folder_.Write("p.mlir", R"(func.func @main() -> tensor<32x32xf32> {
      %0 = stablehlo.constant dense<1.0001220703125> : tensor<32x32xf32>
      %1 = stablehlo.constant dense<1.0> : tensor<32x32xf32>
      %2 = stablehlo.dot_general %0, %1, contracting_dims = [1] x [0], precision = [DEFAULT, )" +
                                precision + R"(]
          : (tensor<32x32xf32>, tensor<32x32xf32>) -> tensor<32x32xf32>
      return %2 : tensor<32x32xf32>
    })");
    EXPECT_TRUE(Exits(Assay("run p.mlir --out o " + options), 0));
    return Array<float>(ReadNpy(folder_ / "o/0.npy"))[0];
  };
  constexpr float kExact = 32 + 0x1p-8F;
  EXPECT_EQ(first_element("DEFAULT", "--option allow_tf32=true"), 32);
  EXPECT_EQ(first_element("HIGHEST", "--option allow_tf32=true"), kExact);
  EXPECT_EQ(first_element("DEFAULT", ""), kExact);
  EXPECT_EQ(first_element("DEFAULT", "--option allow_tf32=true --option use_libraries=false"),
            kExact);
}

TEST_F(Cuda, GivesHalvesToCublasInTheirOwnTypesAndWhereTheyLie) {
  for (const char* const type : {"f16", "bf16"}) {
    folder_.Write("p.mlir", fmt::format(R"(func.func @main() -> tensor<32x48xf32> {{
      %0 = stablehlo.iota dim = 1 : tensor<32x16x{0}>
      %1 = stablehlo.iota dim = 0 : tensor<48x16x{0}>
      %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<48x16x{0}>) -> tensor<16x48x{0}>
      %3 = stablehlo.dot_general %0, %2, contracting_dims = [1] x [0]
          : (tensor<32x16x{0}>, tensor<16x48x{0}>) -> tensor<32x48xf32>
      return %3 : tensor<32x48xf32>
    }})",
                                        type));
    ASSERT_TRUE(Exits(Assay("run p.mlir --out o"), 0));
    EXPECT_EQ(Array<float>(ReadNpy(folder_ / "o/0.npy"))[47], 47 * 120);
    EXPECT_TRUE(
        Says(Assay("run p.mlir --out o", "ASSAY_STAND_IN_FAIL=cublasGemmStridedBatchedEx").err,
             {"cublasGemmStridedBatchedEx failed"}));
  }
}

TEST_F(Cuda, DevicesAreShownWithTheirPlaceInTheMachine) {
  const auto object = [](const std::string& type, int index, const std::string& set) {
    return "<object type=\"" + type + "\" os_index=\"" + std::to_string(index) + "\" cpuset=\"" +
           set + "\" complete_cpuset=\"" + set + "\" nodeset=\"" + set + "\" complete_nodeset=\"" +
           set + "\"";
  };
  const auto package = [&](int index, const std::string& set) {
    return object("Package", index, set) + ">" + object("NUMANode", index, set) + "/>" +
           object("PU", index, set) + "/>";
  };
  folder_.Write(
      "machine.xml",
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"2.0\">" +
          object("Machine", 0, "0x3") + ">" + package(0, "0x1") + "</object>" + package(1, "0x2") +
          R"(<object type="PCIDev" pci_busid="f00d:11:00.0" pci_type="0302 [10de:0000] [0000:0000] 00"/></object></object></topology>)");
  EXPECT_TRUE(Says(Assay("devices", "HWLOC_XMLFILE=machine.xml").out,
                   {"(PCI f00d:10:00.0)", "(PCI f00d:11:00.0, NUMA node 1)"}));
}

TEST_F(LevelZero, ACachedBinaryIsKeptUnderItsCompilersVersion) {
  folder_.Write("p.mlir", kSquares);
  ASSERT_TRUE(Exits(Assay("run p.mlir --out o --option cache_dir=kept"), 0));
  const std::string version =
      Shell("ocloc query OCL_DRIVER_VERSION && tr -d '\\0' <OCL_DRIVER_VERSION").out;
  ASSERT_NE(version, "");
  EXPECT_TRUE(Says(Shell("cat kept/*").out, {"ocloc " + version}));
}

TEST_F(LevelZero, OnlyF64IsUnsupportedOnADeviceWithoutIt) {
  folder_.Write(
      "c.toml",
      "include = 'default'\n[configs.level_zero_emulated]\nbackend = 'level_zero'\ndevice = '1'\n"
      "env.ZE_ENABLE_ALT_DRIVERS = '${ASSAY_PLUGIN_DIR}/stand_ins/libze_stand_in.so'");
  EXPECT_TRUE(Exits(Assay("certify --config-file c.toml --out out --filter numerics/logistic/f16 "
                          "--filter numerics/logistic/f64 --filter numerics/logistic/c64"),
                    0));
  EXPECT_EQ(Case("level_zero_emulated", "numerics/logistic/f64").status, "unsupported");
  for (const std::string type : {"f16", "c64"})
    EXPECT_EQ(Case("level_zero_emulated", "numerics/logistic/" + type).status, "pass");
}

}  // namespace
}  // namespace assay::testing_support
