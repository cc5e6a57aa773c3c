// assay compare, and the whole models of certify.
#include <gmock/gmock.h>

#include "assay/conformance/cli/testing/command.h"

namespace assay::testing_support {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Each op's line in net.py is given beside it.
constexpr const char* kNet = R"mlir(
func.func private @activate(%x: tensor<8x32xf32>) -> tensor<8x32xf32> {
  %0 = stablehlo.exponential %x : tensor<8x32xf32> loc("net/exp"("net.py":3:1))
  return %0 : tensor<8x32xf32>
}
func.func @main(%table: tensor<100x32xf32>, %tokens: tensor<8x1xi32>, %w: tensor<32x32xf32>,
                %up: tensor<1536x32xf32>, %down: tensor<1536x32xf32>, %wide: tensor<32x13000xf32>,
                %scale: tensor<8x32xf32>, %bias: tensor<8x32xf32>) -> (tensor<8x13000xf32>, tensor<8x32xbf16>) {
  %x = "stablehlo.gather"(%table, %tokens) {dimension_numbers = #stablehlo.gather<offset_dims = [1],
      collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 32>}
      : (tensor<100x32xf32>, tensor<8x1xi32>) -> tensor<8x32xf32> loc("net.py":10:1)
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %loop:2 = stablehlo.while(%i = %zero, %state = %x) : tensor<i32>, tensor<8x32xf32> cond {
    %three = stablehlo.constant dense<3> : tensor<i32>
    %more = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %y = stablehlo.dot_general %state, %w, contracting_dims = [1] x [0]
        : (tensor<8x32xf32>, tensor<32x32xf32>) -> tensor<8x32xf32> loc("net.py":11:1)
    %z = stablehlo.tanh %y : tensor<8x32xf32> loc("net.py":12:1)
    stablehlo.return %next, %z : tensor<i32>, tensor<8x32xf32>
  }
  %turned = stablehlo.transpose %up, dims = [1, 0] : (tensor<1536x32xf32>) -> tensor<32x1536xf32> loc("net.py":13:1)
  %h = stablehlo.dot_general %loop#1, %turned, contracting_dims = [1] x [0]
      : (tensor<8x32xf32>, tensor<32x1536xf32>) -> tensor<8x1536xf32> loc("net.py":14:1)
  %t = stablehlo.tanh %h : tensor<8x1536xf32> loc("net.py":15:1)
  %d = stablehlo.dot_general %t, %down, contracting_dims = [1] x [0]
      : (tensor<8x1536xf32>, tensor<1536x32xf32>) -> tensor<8x32xf32> loc("net.py":16:1)
  %biased = stablehlo.add %d, %bias : tensor<8x32xf32> loc("net.py":17:1)
  %e = call @activate(%biased) : (tensor<8x32xf32>) -> tensor<8x32xf32> loc("net.py":18:1)
  %scaled = stablehlo.multiply %e, %scale : tensor<8x32xf32> loc("net.py":19:1)
  %sum = stablehlo.add %scaled, %x : tensor<8x32xf32> loc("net.py":20:1)
  %logits = stablehlo.dot_general %sum, %wide, contracting_dims = [1] x [0], precision = [HIGHEST, HIGHEST]
      : (tensor<8x32xf32>, tensor<32x13000xf32>) -> tensor<8x13000xf32> loc("net.py":21:1)
  %short = stablehlo.convert %sum : (tensor<8x32xf32>) -> tensor<8x32xbf16> loc("net.py":22:1)
  return %logits, %short : tensor<8x13000xf32>, tensor<8x32xbf16>
})mlir";

class Compare : public CommandTest {
 protected:
  Compare() { folder_.Write("net.mlir", kNet); }

  Outcome With(const std::string& fault, const std::string& flags = "") const {
    return Shell("assay compare net.mlir --out out --plugin $FAULTS --env ASSAY_FAULT=" + fault +
                 flags);
  }

  std::vector<std::string> FailingIds() const {
    std::vector<std::string> ids;
    for (const ReportRow& row : Cases(kFaultsConfig)) {
      if (row.status != "pass") ids.push_back(row.id);
    }
    return ids;
  }
};

struct Planted {
  const char* fault;
  const char* id;
  const char* words;
};

class CompareBlames : public Compare, public testing::WithParamInterface<Planted> {};

TEST_P(CompareBlames, TheRightOpAndNoOtherWithAFileThatShowsIt) {
  const auto [fault, id, words] = GetParam();
  EXPECT_TRUE(Exits(With(fault), 1));
  ASSERT_THAT(FailingIds(), ElementsAre(id));
  const ReportRow cause = Case(kFaultsConfig, id);
  EXPECT_TRUE(Says(cause.message, {words, "shrunk to"}));
  EXPECT_TRUE(Exits(Shell(cause.repeat), 1));
  EXPECT_TRUE(Exits(Shell("assay check --config cpu out/" + cause.fields.at("repro")), 0));
}

INSTANTIATE_TEST_SUITE_P(
    , CompareBlames,
    testing::Values(
        Planted{"exp_is_coarse", "compare/exponential/f32",
                "exponential at net.py:3 (net/exp, net.mlir:3)"},
        Planted{"gather_by_tf32_product", "compare/gather/f32", "gather at net.py:10"},
        Planted{"bf16_truncated", "compare/convert/bf16", "convert at net.py:22"},
        Planted{"tf32_product", "compare/dot_general/f32", "dot_general at net.py:21"},
        Planted{"product_at_one_shape", "compare/dot_general/f32", "dot_general at net.py:16"},
        Planted{"one_wrong_element", "compare/dot_general/f32", "dot_general at net.py:21"},
        Planted{"tanh_in_a_loop", "compare/tanh/f32", "tanh at net.py:12"},
        Planted{"fused_multiply_add_in_bf16", "compare/multiply+add/f32", "multiply at net.py:19"},
        Planted{"fused_bias_skips_last_row", "compare/dot_general+add/f32", "add at net.py:17"},
        Planted{"error_on_gather", "compare/gather/f32/error", "INTERNAL"},
        Planted{"crash_on_transposed_product", "compare/transpose+dot_general/f32/crash",
                "Check failed"}),
    [](const auto& each) { return each.param.fault; });

TEST_F(Compare, PassesASoundBackendAndPlotsItBesideAnother) {
  const Outcome outcome = With("exp_is_coarse", " --config cpu");
  EXPECT_TRUE(Exits(outcome, 1));
  EXPECT_EQ(Config("cpu").status, "pass");
  EXPECT_TRUE(Says(Case("cpu", "compare/survey/net").fields.at("note"),
                   {"seeded", "15 ops judged one at a time, in 24 runs, and none wrong"}));
  EXPECT_TRUE(
      Says(Shell("cat out/index.html").out, {R"("state":"wrong")", R"("source":"net.py:3")"}));
}

TEST_F(Compare, FindsEachOfSeveralCauses) {
  EXPECT_TRUE(Exits(
      With("exp_is_coarse,tanh_in_a_loop,fused_multiply_add_in_bf16", " --write-waivers w.toml"),
      1));
  EXPECT_THAT(FailingIds(), ElementsAre("compare/exponential/f32", "compare/tanh/f32",
                                        "compare/multiply+add/f32"));
  EXPECT_TRUE(Exits(With("tanh_in_a_loop", " --waivers w.toml"), 0));
}

TEST_F(Compare, SaysThatTf32IsUsedAndWhatItCosts) {
  const Outcome outcome = With("tf32_at_default");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_THAT(FailingIds(), IsEmpty());
  EXPECT_TRUE(Says(outcome.out, {"TF32 precision is used", "in 3 products",
                                 "changes the model's results by up to 0.00"}));
}

TEST_F(Compare, SaysWhereTheFirstInfinityAndNanArise) {
  folder_.Write("nan.mlir", R"mlir(
func.func @main() -> tensor<4xf32> {
  %mask = stablehlo.constant dense<[1.0, 90.0, 0xFF800000, 2.0]> : tensor<4xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %0 = stablehlo.maximum %mask, %zero : tensor<4xf32> loc("net.py":1:1)
  %1 = stablehlo.exponential %0 : tensor<4xf32> loc("net.py":2:1)
  %2 = stablehlo.divide %1, %1 : tensor<4xf32> loc("net.py":3:1)
  return %2 : tensor<4xf32>
})mlir");
  const Outcome outcome = Shell("assay compare nan.mlir --config cpu");
  EXPECT_TRUE(Exits(outcome, 0));
  EXPECT_TRUE(Says(outcome.out, {"the first infinity arises in exponential at net.py:2",
                                 "the first NaN arises in divide at net.py:3"}));
}

TEST_F(Compare, RefusesWhatItCannotJudgeBeforeAnyPluginStarts) {
  folder_.Write("odd.mlir", R"mlir(
func.func @main(%x: tensor<4xf32>) -> tensor<4x!acme.odd> {
  %0 = "acme.pack"(%x) : (tensor<4xf32>) -> tensor<4x!acme.odd>
  return %0 : tensor<4x!acme.odd>
})mlir");
  const Outcome outcome = Shell("assay compare odd.mlir --config cpu");
  EXPECT_TRUE(Exits(outcome, 2));
  EXPECT_TRUE(Says(outcome.err, {"odd.mlir:3", "acme.odd"}));
  EXPECT_TRUE(Says(Shell("assay compare . --config cpu").err, {"folder", "assay record"}));
}

TEST_F(Compare, IsHowCertifyJudgesItsModels) {
  const std::string id = "numerics/models/transformer_block/f32";
  const std::string flags = " --plugin $FAULTS --env ASSAY_FAULT=fused_multiply_add_in_bf16";
  EXPECT_TRUE(Exits(Shell("assay certify --out out --filter " + id + flags), 1));
  EXPECT_TRUE(Says(Case(kFaultsConfig, id).message, {"compare/multiply+add/f32"}));
  EXPECT_TRUE(Exits(Shell("assay debug " + id + flags), 1));
  EXPECT_TRUE(Exits(Shell("assay debug --config cpu " + id), 0));
}

}  // namespace
}  // namespace assay::testing_support
