#include "assay/core/ir/unusable.h"

#include "assay/core/base/file.h"
#include "assay/core/testing/support.h"

namespace assay::ir {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;

std::string VerdictOn(const std::string& code) {
  return ErrorOf([&] { RefuseUnusable(code, "f.mlir"); });
}

// The reader would stop at the first op.
std::string VerdictOnOp(const std::string& op) {
  return VerdictOn("func.func @main() {\n%a = acme.magic [1]\n%b = " + op + "\nreturn\n}");
}

TEST(Unusable, AConstantThatWasElided) {
  for (const std::string value :
       {"dense_resource<__elided__>", "dense_resource<weight>", "dense<\"0x...\">",
        "dense<\"0x0000803F0000\">", "dense<\"0x0000803F0\">", "dense<[1.0, 2.0, ...]>",
        R"(opaque<"elided_large_const", "0xDEADBEEF">)", R"(opaque<"_", "0xDEADBEEF">)"}) {
    EXPECT_TRUE(Says(VerdictOnOp("stablehlo.constant " + value + " : tensor<9xf32>"),
                     {"INVALID_ARGUMENT", "f.mlir:3:25", "was elided", "large_elements_limit"}))
        << value;
  }
  EXPECT_TRUE(Says(VerdictOn(ReadFile(ASSAY_SOURCE_DIR "/core/ir/fuzz/elided.mlirbc")),
                   {"f.mlir", "was elided", "__elided__"}));
}

TEST(Unusable, MhloAndHlo) {
  EXPECT_TRUE(Says(VerdictOnOp("mhlo.add %a, %a : tensor<f32>"), {"f.mlir:3:6", "op of MHLO"}));
  EXPECT_TRUE(Says(VerdictOnOp("\"mhlo.abs\"(%a) : (tensor<f32>) -> tensor<f32>"), {"mhlo.abs"}));
  EXPECT_TRUE(Says(VerdictOn("\n// A dump.\nHloModule jit_f, is_scheduled=true"), {"HLO text"}));
}

TEST(Unusable, NotWhatOnlyLooksSo) {
  for (const char* const op :
       {R"(stablehlo.constant dense<"0x0000803F"> : tensor<9xf32>)",
        R"(stablehlo.constant dense<"0xFF01"> : tensor<9xi1>)",
        R"(stablehlo.custom_call @mhlo.tan(%a) {mhlo.add, mhlo.sharding = "{replicated}"})",
        R"("stablehlo.custom_call"(%a) {call_target_name = "mhlo.tan", p = #mhlo.dot<>})",
        R"(call @dense_resource(%dense) loc("mhlo.add"("dense_resource<__elided__>")))",
        "mhlo.topk(%a, k = 1)", "stablehlo.abs %a // = mhlo.abs dense_resource<__elided__>",
        "stablehlo.constant dense<\"never closed"}) {
    EXPECT_EQ(VerdictOnOp(op), "no error") << op;
  }
  for (const std::string file : {"resources.mlir", "resources.mlirbc", "locations.mlir"})
    EXPECT_EQ(VerdictOn(ReadFile(ASSAY_SOURCE_DIR "/core/ir/fuzz/" + file)), "no error");
}

}  // namespace
}  // namespace assay::ir
