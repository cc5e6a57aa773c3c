#include "assay/core/ir/symbolic/specialize.h"

#include <rapidcheck.h>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/ir/symbolic/jax_export.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::ir {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;
using enum ElementType;

// jax.export of lambda x: jnp.cumsum(x[1:].reshape(-1, 2), 0) + jnp.arange(2), for f32[2*b + 1], as
// JAX 0.10.2's Exported.serialize() gives it.
std::string Saved() { return ReadFile(ASSAY_SOURCE_DIR "/core/ir/fuzz/symbolic.jax"); }

TEST(Specialize, GivesAValidStaticProgramOrJaxsOwnComplaint) {
  const Module module = Read(ProgramInJaxExport(Saved()).value_or(""));
  ASSERT_TRUE(IsSymbolic(module));
  EXPECT_TRUE(rc::check([&] {
    const int64_t size = *rc::gen::inRange<int64_t>(0, 2000);
    const std::vector<ArrayType> arguments = {{kF32, {size}}};
    if (size < 3 || size % 2 == 0) {
      RC_ASSERT(static_cast<bool>(Says(ErrorOf([&] { Specialize(module, arguments); }),
                                       {"INVALID_ARGUMENT", "shape constraint", "2*b + 1"})));
      return;
    }
    const Module made = Read(Print(Specialize(module, arguments)));
    RC_ASSERT(!IsSymbolic(made));
    RC_ASSERT(made.Entry().ArrayOf(made.Entry().body.results[0]).dims == (Dims{size / 2, 2}));
  }));
}

TEST(Specialize, AFileOfJaxsThatIsCutShortIsAnError) {
  const std::string saved = Saved();
  const size_t program = saved.find("StableHLO_v");
  EXPECT_TRUE(Says(ErrorOf([&] { ProgramInJaxExport(saved.substr(0, program + 100)); }),
                   {"DATA_LOSS", "cut short"}));
  EXPECT_FALSE(ProgramInJaxExport(saved.substr(program - 5)));
}

std::string Refusal(const std::string& body) {
  const Module module = Read(
      "func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>, "
      "%n: tensor<1xi32>) {\n" +
          body + "\nreturn }",
      "f.mlir");
  const std::vector<ArrayType> arguments = {{kF32, {2}}, {kF32, {3}}, {kI32, {1}}};
  return ErrorOf([&] { Specialize(module, arguments); });
}

TEST(Specialize, NamesTheOpThatDoesNotFit) {
  EXPECT_TRUE(Says(Refusal("%0 = stablehlo.add %a, %b : tensor<?xf32>"),
                   {"INVALID_ARGUMENT", "f.mlir:2:", "stablehlo.add", "tensor<3xf32>"}));
  EXPECT_TRUE(Says(Refusal("%0 = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> "
                           "tensor<?xf32>"),
                   {"UNIMPLEMENTED", "f.mlir:2:", "arguments' shapes alone"}));
}

}  // namespace
}  // namespace assay::ir
