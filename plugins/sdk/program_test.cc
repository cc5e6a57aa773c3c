#include "assay/plugins/sdk/program.h"

#include <gtest/gtest.h>

#include "assay/core/base/error.h"

namespace assay::sdk {
namespace {

using enum ElementType;

constexpr std::string_view kAddition = R"(module @sum {
  func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
    %0 = stablehlo.add %x, %x : tensor<2x3xf32>
    return %0 : tensor<2x3xf32>
  }
})";

TEST(Source, IsTheSameProgramInEitherForm) {
  const std::string bytecode = Source(kAddition).Bytecode();
  EXPECT_EQ(Source(kAddition).Text(), kAddition);
  EXPECT_EQ(Source(bytecode).Bytecode(), bytecode);
  for (const std::string& code : {bytecode, Source(bytecode).Text()}) {
    const Source source(code);
    EXPECT_EQ(source.ReadSignature().name, "sum");
    EXPECT_TRUE((source.ReadSignature().results == std::vector<ArrayType>{{kF32, {2, 3}}}));
    EXPECT_EQ(source.EstimateCost().flops, 6);
    EXPECT_EQ(source.EstimateCost().unknowns, 0);
  }
}

TEST(Source, HasASignatureWhateverItsOps) {
  const Source source(R"(
    func.func private @elsewhere(%x: tensor<?xf8E4M3FN>)
    func.func @main(%x: tuple<tensor<i1>, tensor<4xbf16>>, %t: !stablehlo.token) -> tensor<0xi8> {
      // A stray } in a comment.
      %0 = acme.frobnicate %x by "}" through [3 -> 4] { mode = #acme<fast> } : tensor<0xi8>
      return %0 : tensor<0xi8>
    })");
  const Signature signature = source.ReadSignature();
  EXPECT_TRUE((signature.parameters == std::vector<ArrayType>{{kBool, {}}, {kBF16, {4}}}));
  EXPECT_TRUE((signature.results == std::vector<ArrayType>{{kI8, {0}}}));
  EXPECT_GT(source.EstimateCost().unknowns, 0);
  EXPECT_THROW(source.Bytecode(), Error);
}

TEST(Source, RefusesAParameterThatNoBufferCanHold) {
  EXPECT_THROW(Source("func.func @main(%x: tensor<?xf32>) { return }").ReadSignature(), Error);
}

}  // namespace
}  // namespace assay::sdk
