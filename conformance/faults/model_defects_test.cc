// Each defect for `assay compare` strikes where it should, and nowhere else.
#include <cmath>

#include "assay/conformance/cli/testing/command.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/npy.h"

namespace assay::faults {
namespace {

class Planted : public testing_support::CommandTest {
 protected:
  // The body of a @main that has no parameters, and then any other functions.
  testing_support::Outcome Run(const std::string& fault, const std::string& type,
                               const std::string& body, const std::string& others = "") const {
    folder_.Write("program.mlir", fmt::format("{}\nfunc.func @main() -> tensor<{}xf32> {{ {}\n"
                                              "return %result : tensor<{}xf32> }}",
                                              others, type, body, type));
    return Shell("assay run program.mlir --out out --plugin $FAULTS --env ASSAY_FAULT=" + fault);
  }

  std::vector<float> Result(const std::string& fault, const std::string& type,
                            const std::string& body, const std::string& others = "") const {
    EXPECT_TRUE(testing_support::Exits(Run(fault, type, body, others), 0));
    const Array<float> result(ReadNpy(folder_ / "out/0.npy"));
    return {result.begin(), result.end()};
  }

  // %product, of a matrix that is all `value` and one that is all ones.
  static std::string Dot(int rows, int terms, int columns, const std::string& value = "1.0",
                         const std::string& precision = "DEFAULT") {
    return fmt::format(R"(
      %a = stablehlo.constant dense<{3}> : tensor<{0}x{1}xf32>
      %b = stablehlo.constant dense<1.0> : tensor<{1}x{2}xf32>
      %product = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0], precision = [{4}, {4}]
          : (tensor<{0}x{1}xf32>, tensor<{1}x{2}xf32>) -> tensor<{0}x{2}xf32>
    )",
                       rows, terms, columns, value, precision);
  }

  std::vector<float> DotResult(const std::string& fault, int rows, int terms, int columns,
                               const std::string& value = "1.0",
                               const std::string& precision = "DEFAULT") const {
    const std::string type = fmt::format("{}x{}", rows, columns);
    return Result(fault, type,
                  Dot(rows, terms, columns, value, precision) +
                      fmt::format("%result = stablehlo.abs %product : tensor<{}xf32>", type));
  }

  const std::string squash_ = R"(func.func private @squash(%x: tensor<1xf32>) -> tensor<1xf32> {
    %y = stablehlo.tanh %x : tensor<1xf32>
    return %y : tensor<1xf32>
  })";
};

TEST_F(Planted, ADefectStrikesInACalledFunctionButNotInADecompositionOfChlo) {
  const std::vector<float> result = Result("tanh_of_50_is_nan", "3", R"(
    %x = stablehlo.constant dense<50.0> : tensor<1xf32>
    %here = stablehlo.tanh %x : tensor<1xf32>
    %called = call @squash(%x) : (tensor<1xf32>) -> tensor<1xf32>
    %erf = stablehlo.composite "chlo.erf" %x {decomposition = @rough_erf, version = 1 : i32}
        : (tensor<1xf32>) -> tensor<1xf32>
    %result = stablehlo.concatenate %here, %called, %erf, dim = 0
        : (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<3xf32>)",
                                           squash_ + R"(
    func.func private @rough_erf(%x: tensor<1xf32>) -> tensor<1xf32> {
      %y = stablehlo.tanh %x : tensor<1xf32>
      return %y : tensor<1xf32>
    })");
  EXPECT_TRUE(std::isnan(result[0]));
  EXPECT_TRUE(std::isnan(result[1]));
  EXPECT_EQ(result[2], 1);
}

TEST_F(Planted, AMultiplyIsRoundedOnlyIfAnAddIsItsOneUse) {
  EXPECT_EQ(Result("fused_multiply_add_in_bf16", "3", R"(
    %x = stablehlo.constant dense<257.0> : tensor<1xf32>
    %one = stablehlo.constant dense<1.0> : tensor<1xf32>
    %fused = stablehlo.multiply %x, %one : tensor<1xf32>
    %kept = stablehlo.multiply %x, %one : tensor<1xf32>
    %wrong = stablehlo.add %one, %fused : tensor<1xf32>
    %right = stablehlo.add %one, %kept : tensor<1xf32>
    %result = stablehlo.concatenate %wrong, %right, %kept, dim = 0
        : (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<3xf32>)"),
            (std::vector<float>{257, 258, 257}));
}

TEST_F(Planted, ABiasIsLeftOutOfTheLastRow) {
  const auto sum = [&](const std::string& operands) {
    return Result("fused_bias_skips_last_row", "2x2",
                  Dot(2, 2, 2) + "%result = stablehlo.add " + operands + " : tensor<2x2xf32>");
  };
  EXPECT_EQ(sum("%product, %a"), (std::vector<float>{3, 3, 2, 2}));
  EXPECT_EQ(sum("%a, %product"), (std::vector<float>{3, 3, 2, 2}));
  EXPECT_EQ(sum("%product, %product"), (std::vector<float>{4, 4, 4, 4}));
}

TEST_F(Planted, OneFunctionsTanhIsWrongInALoopAndRightOutside) {
  EXPECT_EQ(Result("tanh_in_a_loop", "2", R"(
    %x = stablehlo.constant dense<50.0> : tensor<1xf32>
    %yes = stablehlo.constant dense<true> : tensor<i1>
    %outside = call @squash(%x) : (tensor<1xf32>) -> tensor<1xf32>
    %loop:2 = stablehlo.while(%more = %yes, %y = %x) : tensor<i1>, tensor<1xf32>
    cond { stablehlo.return %more : tensor<i1> } do {
      %no = stablehlo.not %more : tensor<i1>
      %z = func.call @squash(%y) : (tensor<1xf32>) -> tensor<1xf32>
      stablehlo.return %no, %z : tensor<i1>, tensor<1xf32>
    }
    %result = stablehlo.concatenate %outside, %loop#1, dim = 0
        : (tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>)",
                   squash_),
            (std::vector<float>{1, 1.02F}));
}

TEST_F(Planted, ProductsAreWrongOnlyAtTheirSizes) {
  const std::string both = "product_at_one_shape,one_wrong_element";
  EXPECT_EQ(DotResult(both, 1, 1536, 1)[0], 1535);
  EXPECT_EQ(DotResult(both, 1, 1537, 1)[0], 1537);
  EXPECT_EQ(std::ranges::count(DotResult(both, 101, 1, 1000), 2), 1);
  EXPECT_EQ(std::ranges::count(DotResult(both, 100, 1, 1000), 2), 0);
}

TEST_F(Planted, Tf32IsUsedOnlyBelowTheHighestPrecision) {
  EXPECT_EQ(DotResult("tf32_at_default", 1, 1, 1, "4097.0")[0], 4096);
  EXPECT_EQ(DotResult("tf32_at_default", 1, 1, 1, "4097.0", "HIGHEST")[0], 4097);
}

TEST_F(Planted, AnExponentialKeepsTwelveBits) {
  EXPECT_EQ(Result("exp_is_coarse", "1", R"(
    %x = stablehlo.constant dense<1.0> : tensor<1xf32>
    %result = stablehlo.exponential %x : tensor<1xf32>)")[0],
            std::round(std::exp(1.0F) * 2048) / 2048);
}

TEST_F(Planted, TheCompilerAbortsOrGivesAnInternalError) {
  const std::string both = "crash_on_transposed_product,error_on_gather";
  const std::string transposed = Dot(2, 2, 2) + R"(%t = stablehlo.transpose %product, dims = [1, 0]
                            : (tensor<2x2xf32>) -> tensor<2x2xf32>
                         )";
  EXPECT_EQ(Result(both, "2x2", transposed + "%result = stablehlo.abs %t : tensor<2x2xf32>")[0], 2);
  EXPECT_TRUE(testing_support::Says(Run(both, "2x2", transposed + R"(
    %result = stablehlo.dot_general %a, %t, contracting_dims = [1] x [0]
        : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>)")
                                        .err,
                                    {"SIGABRT", "Check failed"}));
  EXPECT_TRUE(testing_support::Says(Run(both, "1", R"(
    %x = stablehlo.constant dense<1.0> : tensor<2xf32>
    %i = stablehlo.constant dense<0> : tensor<1xi32>
    %result = "stablehlo.gather"(%x, %i) {slice_sizes = array<i64: 1>, dimension_numbers =
        #stablehlo.gather<offset_dims = [0], start_index_map = [0], index_vector_dim = 0>}
        : (tensor<2xf32>, tensor<1xi32>) -> tensor<1xf32>)")
                                        .err,
                                    {"INTERNAL"}));
}

}  // namespace
}  // namespace assay::faults
