#include "assay/conformance/check/files.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::check {
namespace {

using testing_support::Says;

// Compares two f32 constants as `check` says, through the reference.
std::string Verdict(const std::string& check, const std::string& actual,
                    const std::string& expected) {
  const SelfCheck test = Rewrite(ir::Read(fmt::format(R"(func.func @main() {{
    %a = stablehlo.constant dense<[1.0, {}]> : tensor<2xf32>
    %e = stablehlo.constant dense<[1.0, {}]> : tensor<2xf32>
    stablehlo.custom_call @check.{}(%a, %e) : (tensor<2xf32>, tensor<2xf32>) -> ()
    return
  }})",
                                                      actual, expected, check)),
                                 "main");
  return test.Judge(reference::Evaluate(test.program, test.inputs)).value_or("pass");
}

TEST(Check, TolerancesHoldAtTheirEdges) {
  EXPECT_EQ(Verdict("expect_eq", "0x7FC00000", "0xFFC00001"), "pass");
  EXPECT_TRUE(Says(Verdict("expect_eq", "0x40000001", "2.0"),
                   {"4:5: check.expect_eq", "element [1] is 2.0000002, expected 2", "1 of 2"}));
  EXPECT_EQ(Verdict("expect_close", "0x40000003", "2.0"), "pass");
  EXPECT_EQ(Verdict("expect_close", "0x80000001", "0x00000002"), "pass");
  EXPECT_TRUE(Says(Verdict("expect_close", "0x40000004", "2.0"), {"within 3 ULP"}));
  EXPECT_NE(Verdict("expect_close", "0x7F7FFFFF", "0x7F800000"), "pass");
  EXPECT_EQ(Verdict("expect_almost_eq", "2.0009", "2.0"), "pass");
  EXPECT_NE(Verdict("expect_almost_eq", "2.0011", "2.0"), "pass");
  EXPECT_NE(Verdict("expect_almost_eq", "0x7FC00000", "2.0"), "pass");
}

TEST(Check, TheFormThatAnswersTakesItsConstantOnEitherSide) {
  const auto verdict = [](const char* operands, const char* expected) {
    const SelfCheck test = Rewrite(ir::Read(fmt::format(R"(func.func @main() -> tensor<i1> {{
      %x = stablehlo.constant dense<2.0> : tensor<f32>
      %e = stablehlo.constant dense<{}> : tensor<f32>
      %a = stablehlo.negate %x : tensor<f32>
      %0 = stablehlo.custom_call @check.eq({}) : (tensor<f32>, tensor<f32>) -> tensor<i1>
      return %0 : tensor<i1>
    }})",
                                                        expected, operands)),
                                   "main");
    return test.Judge(reference::Evaluate(test.program, test.inputs)).value_or("pass");
  };
  for (const char* const operands : {"%a, %e", "%e, %a"}) {
    EXPECT_EQ(verdict(operands, "-2.00005"), "pass");
    EXPECT_TRUE(Says(verdict(operands, "-2.5"), {"is -2, expected -2.5"}));
  }
}

TEST(Check, InputsBecomeArgumentsAndUnknownOpsPassThrough) {
  const SelfCheck test = Rewrite(ir::Read(R"(
    func.func @main() {
      %x = call @inputs() : () -> tensor<i32>
      %k = stablehlo.constant dense<555> : tensor<i32>
      %y = "acme.magic"(%x, %k) : (tensor<i32>, tensor<i32>) -> tensor<i32>
      %e = call @expected() : () -> tensor<i32>
      stablehlo.custom_call @check.expect_eq(%y, %e) : (tensor<i32>, tensor<i32>) -> ()
      return
    }
    func.func private @inputs() -> tensor<i32> { %0 = stablehlo.constant dense<777> : tensor<i32> return %0 : tensor<i32> }
    func.func private @expected() -> tensor<i32> { %0 = stablehlo.constant dense<999> : tensor<i32> return %0 : tensor<i32> })"),
                                 "main");
  const std::string text = ir::Print(test.program);
  EXPECT_TRUE(Says(text, {"@main(%0: tensor<i32>)", "555", "\"acme.magic\"(%0, %1)"}));
  for (const char* gone : {"777", "999", "check.", "assay."})
    EXPECT_EQ(text.find(gone), std::string::npos) << gone;
  ASSERT_EQ(test.inputs.size(), 1);
  EXPECT_TRUE(test.inputs[0] == Array<int32_t>::Scalar(777));
  EXPECT_FALSE(test.Judge({Array<int32_t>::Scalar(999)}));
}

TEST(Check, EachTestHasItsOwnInputsAndNoneMayBeSilentOrMistyped) {
  const ir::Module module = ir::Read(R"(
    func.func private @inputs() -> tensor<f32> { %0 = stablehlo.constant dense<1.0> : tensor<f32> return %0 : tensor<f32> }
    func.func @own() { %0 = stablehlo.constant dense<2.0> : tensor<f32> check.expect_eq %0, %0 : tensor<f32> return }
    func.func @forgot() { return }
    func.func @typo() { %0 = call @inputs() : () -> tensor<f32> check.expect_almost_eq %0, %0 {tolerence = 0.0} : tensor<f32> return })");
  EXPECT_EQ(TestFunctions(module).size(), 3);
  EXPECT_EQ(Rewrite(module, "own").inputs.size(), 1);
  EXPECT_TRUE(
      Says(testing_support::ErrorOf([&] { Rewrite(module, "forgot"); }), {"nothing is checked"}));
  EXPECT_TRUE(Says(testing_support::ErrorOf([&] { Rewrite(module, "typo"); }),
                   {"did you mean 'tolerance'"}));
}

TEST(Check, FindsEachTestOfASplitFileAndEachProblem) {
  const testing_support::TempFolder folder;
  const std::string path = folder.Write("sub/a.mlir", R"(func.func @good() {
  %0 = stablehlo.constant dense<1> : tensor<i32>
  check.expect_eq_const %0, dense<1> : tensor<i32>
  func.return
}
// -----
func.func @narrow() {
  %0 = stablehlo.constant dense<1> : tensor<i3>
  check.expect_eq_const %0, dense<1> : tensor<i3>
  func.return
}
// -----
func.func @silent() { func.return }
// -----
func.func @broken( {
)");
  const std::vector<FileTest> tests = FindTests({folder.path()});
  ASSERT_EQ(tests.size(), 4);
  const auto error = [&](int i) {
    return tests[i].error.value_or(Error(ErrorCode::kUnknown, "none")).ToString();
  };
  EXPECT_EQ(tests[0].id, path + "#good");
  EXPECT_FALSE(tests[0].error);
  EXPECT_EQ(LoadTest("", path, 0, "good").inputs.size(), 1);
  EXPECT_TRUE(Says(error(1), {"UNIMPLEMENTED", "a.mlir:9:3", "i3"}));
  EXPECT_TRUE(Says(error(2), {"INVALID_ARGUMENT", "a.mlir:13:1", "nothing is checked"}));
  EXPECT_TRUE(Says(error(3), {"INVALID_ARGUMENT", "a.mlir:15:20"}));
}

}  // namespace
}  // namespace assay::check
