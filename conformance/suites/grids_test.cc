// What Assay's plugins do on several devices, beyond what the suite asks of any.
#include <fmt/format.h>

#include <future>

#include "assay/conformance/programs/generate/spread.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/conformance/suites/spread_program.h"
#include "assay/conformance/suites/workloads.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/runtime/start.h"
#include "assay/core/testing/support.h"

namespace assay::suite {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;

class CpuGrids : public ModuleTest {
 protected:
  CpuGrids() { Start({{"device_count", int64_t{4}}}); }
  ~CpuGrids() override { test::Environment().devices.clear(); }

  static void Start(const Options& options) {
    test::Environment().devices =
        StartConfig({.name = "cpu", .plugin = "libassay_cpu.so", .options = options}).devices;
  }

  // Of two replicas, each of which takes one branch. Both branches have the i32 scalar %x.
  static ir::Module Diverging(const std::string& first, const std::string& second) {
    return ir::Read(fmt::format(R"(module attributes {{mhlo.num_replicas = 2 : i32}} {{
      func.func @main(%x: tensor<i32>) -> tensor<i32> {{
        %id = stablehlo.replica_id : tensor<ui32>
        %which = stablehlo.convert %id : (tensor<ui32>) -> tensor<i32>
        %token = stablehlo.after_all : !stablehlo.token
        %out = "stablehlo.case"(%which) ({{ {} }}, {{ {} }}) : (tensor<i32>) -> tensor<i32>
        return %out : tensor<i32>
      }} }})",
                                first, second));
  }

  static constexpr const char* kPass = "stablehlo.return %x : tensor<i32>";
  static constexpr const char* kSwap = R"(
      %y = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>}
          : (tensor<i32>) -> tensor<i32>
      stablehlo.return %y : tensor<i32>)";
  static constexpr const char* kReceive = R"(
      %y:2 = "stablehlo.recv"(%token) {channel_handle = #stablehlo.channel_handle<handle = 0, type = 1>,
          source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>}
          : (!stablehlo.token) -> (tensor<i32>, !stablehlo.token)
      stablehlo.return %y#0 : tensor<i32>)";

  const std::vector<HostArray> seven_ = {Array<int32_t>::Scalar(7)};
};

TEST_F(CpuGrids, GeneratedProgramsMatchTheReferenceOnEveryDevice) {
  programs::Inputs random(1);
  for (int i = 0; i < 40; ++i) {
    const programs::Candidate candidate =
        programs::GenerateSpread(random, programs::Spread::Draw(random, 4));
    const std::string text = ir::Print(candidate.problem.module);
    ASSERT_EQ(ir::Print(ir::Read(text)), text);
    for (const Results& results : CompileForAll(candidate.problem.module)(candidate.problem.inputs))
      EXPECT_FALSE(candidate.expected.FindMiss(results)) << text;
  }
}

TEST_F(CpuGrids, ProcessesThatDoNotMeetGetAnErrorAndNoHang) {
  for (const auto& [module, words] : {std::pair(Diverging(kSwap, kPass), "which has ended"),
                                      {Diverging(kReceive, kReceive), "in turn waits for it"}}) {
    EXPECT_TRUE(Says(ErrorOf([&, &module = module] { CompileForAll(module)(seven_); }), {words}));
    EXPECT_TRUE(Says(ErrorOf([&, &module = module] { reference::Evaluate(module, seven_); }),
                     {"for ever"}));
  }
}

// The second replica sends to the host, which has given no callback for that.
TEST_F(CpuGrids, AnErrorInTheMiddleOfARunReachesWhoeverWaitsForThatDevice) {
  const ir::Module module = Diverging(kSwap, std::string(R"(
      %sent = "stablehlo.send"(%x, %token) {is_host_transfer = true,
          channel_handle = #stablehlo.channel_handle<handle = 3, type = 2>}
          : (tensor<i32>, !stablehlo.token) -> !stablehlo.token)") +
                                                 kSwap);
  const GridExecutable executable =
      GridExecutable::Compile(Program(ir::Print(module)), FirstDevices(devices(), 2));
  const std::vector<std::vector<Buffer>> arguments = {{devices()[0].Put(seven_[0])},
                                                      {devices()[1].Put(seven_[0])}};
  for (const Executable::Execution& execution : executable.Launch(arguments))
    EXPECT_TRUE(test::FailsWith(execution.done, "no send callback for channel 3"));
}

TEST_F(CpuGrids, ThreadsThatLaunchOnTheDevicesInOtherOrdersShareOnePlaceInFlight) {
  Start({{"device_count", int64_t{4}}, {"max_inflight_computations", int64_t{1}}});
  const Program sum(
      ir::Print(AmongAllReplicas(ir::OpKind::kAllReduce, {ElementType::kI32, {1}}, 3)));
  const auto launch_often = [&](const Dims& order) {
    std::vector<Device> own;
    std::vector<std::vector<Buffer>> arguments;
    for (const int64_t index : order) {
      own.push_back(devices()[index]);
      arguments.push_back({own.back().Put(Array<int32_t>({1}, {static_cast<int32_t>(index)}))});
    }
    const GridExecutable executable = GridExecutable::Compile(sum, own);
    for (int i = 0; i < 200; ++i) executable.Launch(arguments);
    return executable.Launch(arguments)[0].outputs[0].Get<int32_t>().begin()[0];
  };
  auto second = std::async(std::launch::async, launch_often, Dims{3, 2, 1});
  auto third = std::async(std::launch::async, launch_often, Dims{2, 0, 3});
  EXPECT_EQ(launch_often({0, 1, 2}), 3);
  EXPECT_EQ(second.get(), 6);
  EXPECT_EQ(third.get(), 5);
}

TEST_F(CpuGrids, InfeedAndOutfeedAreTheHostsChannelZero) {
  const ir::Module module = ir::Read(R"(func.func @main(%x: tensor<i32>) -> tensor<i32> {
    %0 = stablehlo.after_all : !stablehlo.token
    %1 = stablehlo.negate %x : tensor<i32>
    %2 = "stablehlo.outfeed"(%1, %0) : (tensor<i32>, !stablehlo.token) -> !stablehlo.token
    %3:2 = "stablehlo.infeed"(%2) : (!stablehlo.token) -> (tensor<i32>, !stablehlo.token)
    return %3#0 : tensor<i32>
  })");
  const Results expected = {Array<int32_t>::Scalar(-7)};
  EXPECT_EQ(CompileForAll(ir::Read(ir::WriteOldestBytecode(module)))(seven_).at(0), expected);
  EXPECT_EQ(reference::Evaluate(module, seven_), expected);
}

TEST_F(CpuGrids, GroupsThatDoNotSuitTheGridAreNamed) {
  const Program for_three(
      ir::Print(AmongAllReplicas(ir::OpKind::kAllReduce, {ElementType::kI32, {1}}, 3)));
  EXPECT_TRUE(Says(ErrorOf([&] { GridExecutable::Compile(for_three, FirstDevices(devices(), 2)); }),
                   {"replica_groups has the id 2"}));
  EXPECT_TRUE(
      Says(ErrorOf([&] { GridExecutable::Compile(for_three, devices()); }), {"each of the 4 ids"}));
  EXPECT_TRUE(
      Says(ErrorOf([&] { GridExecutable::Compile(for_three, {device(), device()}); }), {"twice"}));
  EXPECT_TRUE(Says(ErrorOf([&] { GridExecutable::Compile(for_three, devices(), 3); }),
                   {"4 devices", "3 partitions"}));
}

// As JAX prints a psum under shard_map.
TEST_F(CpuGrids, ReadsAManualComputationInItsPrettySyntax) {
  const ir::Module module = ir::Read(R"(module attributes {mhlo.num_partitions = 2 : i32} {
    sdy.mesh @mesh = <["i"=2]>
    func.func public @main(%arg0: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"i"}]>}) -> tensor<2xi32> {
      %0 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"i"}]>] out_shardings=[<@mesh, [{}]>] manual_axes={"i"} (%arg1: tensor<2xi32>) {
        %1 = "stablehlo.all_reduce"(%arg1) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, use_global_device_ids}> ({
        ^bb0(%arg2: tensor<i32>, %arg3: tensor<i32>):
          %2 = stablehlo.add %arg2, %arg3 : tensor<i32>
          stablehlo.return %2 : tensor<i32>
        }) : (tensor<2xi32>) -> tensor<2xi32>
        sdy.return %1 : tensor<2xi32>
      } : (tensor<4xi32>) -> tensor<2xi32>
      return %0 : tensor<2xi32>
    } })");
  const Results inputs = {Array<int32_t>({4}, {1, 2, 30, 40})};
  const Results expected = {Array<int32_t>({2}, {31, 42})};
  EXPECT_EQ(CompileForAll(module)(inputs), std::vector<Results>(1, expected));
  EXPECT_EQ(reference::Evaluate(module, inputs), expected);
}

TEST_F(CpuGrids, AShardedReductionKeepsTheOrderOfABodyThatDoesNotCommute) {
  const ir::Module last_nonzero = ir::Read(R"(module attributes {mhlo.num_partitions = 2 : i32} {
    func.func @main(%x: tensor<2x2xi32> {mhlo.sharding = "{devices=[1,2]0,1}"}) -> tensor<i32> {
      %zero = stablehlo.constant dense<0> : tensor<i32>
      %0 = "stablehlo.reduce"(%x, %zero) ({
      ^bb0(%a: tensor<i32>, %b: tensor<i32>):
        %none = stablehlo.constant dense<0> : tensor<i32>
        %skips = stablehlo.compare EQ, %b, %none : (tensor<i32>, tensor<i32>) -> tensor<i1>
        %last = stablehlo.select %skips, %a, %b : tensor<i1>, tensor<i32>
        stablehlo.return %last : tensor<i32>
      }) {dimensions = array<i64: 0, 1>} : (tensor<2x2xi32>, tensor<i32>) -> tensor<i32>
      return %0 : tensor<i32>
    }})");
  EXPECT_EQ(CompileForAll(last_nonzero)({Array<int32_t>({2, 2}, {0, 1, 2, 0})}),
            std::vector<Results>(1, {Array<int32_t>::Scalar(2)}));
}

TEST_F(CpuGrids, LapackRefusesAnInfinityThatWouldHangItsSvd) {
  const Program status(R"(func.func @main(%a: tensor<3x3xf64>) -> tensor<i32> {
      %0:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%a) {mhlo.backend_config = {mode = 65 : ui8}}
          : (tensor<3x3xf64>) -> (tensor<3x3xf64>, tensor<3xf64>, tensor<3x3xf64>, tensor<3x3xf64>, tensor<i32>)
      return %0#4 : tensor<i32> })");
  const auto with = [&](double corner) {
    return Array<int32_t>(
        Run(status, {Array<double>({3, 3}, {corner, 1, 1, 1, 1, 1, 1, 1, 1})})[0])[0];
  };
  EXPECT_EQ(with(2), 0);
  EXPECT_NE(with(std::numeric_limits<double>::infinity()), 0);
}

TEST_F(CpuGrids, LapackGivesEigenvaluesAndChecksItsTypes) {
  const auto eigenvalues = [](const std::string& type) {
    return Program(fmt::format(R"(func.func @main(%a: tensor<2x2xf64>) -> {0} {{
      %0:3 = stablehlo.custom_call @lapack_dsyevd_ffi(%a) {{mhlo.backend_config = {{mode = 86 : ui8, uplo = 76 : ui8}}}}
          : (tensor<2x2xf64>) -> (tensor<2x2xf64>, {0}, tensor<i32>)
      return %0#1 : {0} }})",
                               type));
  };
  const Array<double> values(
      Run(eigenvalues("tensor<2xf64>"), {Array<double>({2, 2}, {2, 1, 1, 2})})[0]);
  EXPECT_NEAR(values.begin()[0], 1, 1e-14);
  EXPECT_NEAR(values.begin()[1], 3, 1e-14);
  EXPECT_TRUE(Says(ErrorOf([&] { Compile(eigenvalues("tensor<1xf64>")); }),
                   {"@lapack_dsyevd_ffi", "must be"}));
}

}  // namespace
}  // namespace assay::suite
