#include "assay/conformance/engine/blame.h"

#include <gtest/gtest.h>

namespace assay::engine {
namespace {

using report::Reach;

constexpr const char* kGarbage = "element [0] is 0, expected 1; 4 of 4 elements differ";

report::CaseResult Failed(const std::string& id, const std::string& message,
                          Reach reach = Reach::kExecuted) {
  return {.id = id, .status = report::Status::kFail, .message = message, .reach = reach};
}

TEST(Blame, WrongResultsExplainOnlyWrongResultsOfRuns) {
  Blame blame;
  blame.Note(Failed("abi/smoke/3_run", kGarbage));
  const std::string after = std::string("after that: ") + kGarbage;
  EXPECT_EQ(blame.BlockerOf(Failed("abi/compile/ill_typed", after)), "abi/smoke/3_run");
  EXPECT_EQ(blame.BlockerOf(Failed("numerics/add/f32", "add(1, 1) gave 0, expected 2\nshrunk")),
            "abi/smoke/3_run");
  EXPECT_EQ(blame.BlockerOf(Failed("abi/buffer/strides/negative", kGarbage, Reach::kNoProgram)),
            "");
  EXPECT_EQ(blame.BlockerOf(Failed("abi/execute/argument_size", "it reported success\n" + after)),
            "");
  EXPECT_EQ(blame.BlockerOf(Failed("numerics/add/f32", "INTERNAL: no kernel")), "");
}

TEST(Blame, AnErrorExplainsOnlyItsLike) {
  Blame blame;
  blame.Note(Failed("abi/smoke/2_compile", "INTERNAL: no licence"));
  EXPECT_EQ(
      blame.BlockerOf(Failed("numerics/abs/f32", "INTERNAL: abs has no licence", Reach::kCompiled)),
      "abi/smoke/2_compile");
  EXPECT_EQ(blame.BlockerOf(Failed("abi/buffer/delete", "INTERNAL: bad handle", Reach::kNoProgram)),
            "");
  EXPECT_EQ(blame.BlockerOf(Failed("numerics/abs/f32", kGarbage)), "");
}

TEST(Blame, ATypeExplainsOnlyTheCasesThatHaveIt) {
  Blame blame;
  blame.Note(Failed("numerics/round_trip/bf16", kGarbage));
  EXPECT_EQ(blame.BlockerOf(Failed("numerics/abs/bf16", kGarbage)), "numerics/round_trip/bf16");
  EXPECT_EQ(blame.BlockerOf(Failed("numerics/abs/f32", kGarbage)), "");
}

TEST(Blame, NothingExplainsACrashOrAHang) {
  Blame blame;
  blame.Note(Failed("abi/smoke/1_transfer", kGarbage));
  for (const report::Status status : {report::Status::kCrash, report::Status::kTimeout})
    EXPECT_EQ(blame.BlockerOf({.id = "abi/destroy/null", .status = status, .message = kGarbage}),
              "");
}

}  // namespace
}  // namespace assay::engine
