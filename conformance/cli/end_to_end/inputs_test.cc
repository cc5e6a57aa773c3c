// Inputs as people have them, and timing a user's model.
#include "assay/conformance/cli/testing/command.h"
#include "assay/conformance/inputs/testing/files.h"
#include "assay/core/base/npy.h"

namespace assay::testing_support {
namespace {

class UserInputs : public CommandTest {
 protected:
  UserInputs() {
    folder_.Write("net.mlir", R"(module @jit_net {
      func.func public @main(%b: tensor<2xf32> loc("params['fc']['b']"),
                             %v: tensor<2xf32> loc("params['fc']['var']"),
                             %x: tensor<2xf32> {tf.aliasing_output = 0 : i32} loc("x")) -> tensor<2xf32> {
        %0 = stablehlo.subtract %x, %b : tensor<2xf32>
        %1 = stablehlo.sqrt %v : tensor<2xf32>
        %2 = stablehlo.divide %0, %1 : tensor<2xf32>
        return %2 : tensor<2xf32>
      }
    })");
    folder_.Write("hub/config.json", "{}");
    folder_.Write("hub/model-1.safetensors", EncodeSafetensors({{"fc.var", Two(4, 16)}}));
    folder_.Write("hub/model-2.safetensors",
                  EncodeSafetensors({{"fc.b", Two(1, 2)}, {"unused", Two(0, 0)}}));
    WriteNpy(folder_ / "image.npy", Two(7, 22));
  }

  static Array<float> Two(float a, float b) { return Array<float>({2}, {a, b}); }
};

TEST_F(UserInputs, RunTakesACheckpointByNameAndTheRestInOrder) {
  const std::string run = "assay run net.mlir --config cpu --out o --input hub ";
  ASSERT_TRUE(Exits(Shell(run + "image.npy"), 0));
  EXPECT_TRUE(ReadNpy(folder_ / "o/0.npy") == Two(3, 5));

  const Outcome lacking = Shell(run);
  EXPECT_TRUE(Exits(lacking, 2));
  EXPECT_TRUE(Says(lacking.err, {"argument 2 (x, a tensor<2xf32>)"}));
  EXPECT_TRUE(Exits(Shell("assay run net.mlir --config cpu --out o"), 2));

  WriteNpz(folder_ / "wide.npz", {{"x", Array<double>({2}, {3, 10})}}, /*compress=*/true);
  EXPECT_TRUE(Exits(Shell(run + "wide.npz"), 2));
  EXPECT_TRUE(Says(Shell(run + "wide.npz --convert-inputs").err, {"from f64 to f32"}));
  EXPECT_TRUE(ReadNpy(folder_ / "o/0.npy") == Two(1, 2));
}

TEST_F(UserInputs, DataThatCannotBeLoadedIsNotTheBackendsFailure) {
  WriteNpy(folder_ / "x.npy", Array<double>({2}, {1, 1e300}));
  for (const std::string command : {"run", "bench"}) {
    const Outcome outcome = Shell(
        "assay " + command + " net.mlir --config cpu --out o --input hub x.npy --convert-inputs");
    EXPECT_TRUE(Exits(outcome, 2));
    EXPECT_TRUE(Says(outcome.err, {"x.npy: element [1]"}));
  }
}

TEST_F(UserInputs, BenchTimesAModelThatDonatesAnArgument) {
  const std::string bench = "assay bench net.mlir --config cpu --level quick --rounds 1 --out out";
  const Outcome seeded = Shell(bench + " --config xla_cpu");
  EXPECT_TRUE(Exits(seeded, 0));
  EXPECT_TRUE(Says(seeded.out, {"the inputs are seeded"}));
  for (const char* config : {"cpu", "xla_cpu"}) {
    ReportRow row = Case(config, "performance/model/net");
    EXPECT_GT(std::stod(row.fields["run_seconds"]), 0);
    EXPECT_GT(std::stod(row.fields["compile_seconds"]), 0);
    EXPECT_EQ(row.fields["note"], "");
  }

  WriteNpz(folder_ / "all.npz",
           {{"arr_0", Two(0, 0)}, {"arr_1", Two(1, -1)}, {"arr_2", Two(0, 0)}});
  EXPECT_TRUE(Says(Shell(bench + " --input all.npz").out, {"result 0 is not finite"}));
  EXPECT_TRUE(Exits(Shell("assay bench --config cpu --input all.npz"), 2));
}

}  // namespace
}  // namespace assay::testing_support
