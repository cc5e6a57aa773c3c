#include "assay/core/ir/text/reader.h"

#include <rapidcheck.h>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/rules/verifier.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/testing/support.h"

namespace assay::ir {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;

std::string Sampler() { return ReadFile(ASSAY_SOURCE_DIR "/core/ir/fuzz/sampler.mlir"); }

std::string Newest() { return ReadFile(ASSAY_SOURCE_DIR "/core/ir/fuzz/newest.mlir"); }

std::string Refusal(const std::string& body) {
  return ErrorOf([&] {
    Read("func.func @main(%a: tensor<2xf32>, %i: tensor<2xi32>) {\n" + body + "\nreturn\n}",
         "f.mlir");
  });
}

TEST(Reader, ReadsBackWhatItPrints) {
  const std::string printed = Print(Read(Sampler()));
  EXPECT_EQ(Print(Read(printed)), printed);
  EXPECT_TRUE(
      Says(printed, {"strides = array<i64: 2>", "#stablehlo<precision HIGHEST>", "(0x7F800000,0.0)",
                     "window_reversal = array<i1: true>", "kernel_input_feature_dimension = 2",
                     "mantissa_bits = 10 : i32", "sdy.mesh @mesh", R"(jax.arg = "a\0A")"}));
}

TEST(Reader, GivesAFloatAttributeThePrecisionOfItsType) {
  const Module module = Read(R"(func.func @main() {
    "acme.magic"() {narrow = 0.001 : f32, wide = 0.001 : f64} : () -> ()
    return
  })");
  const Attributes& attributes = module.Entry().body.ops.at(0).attributes;
  EXPECT_EQ(attributes.Float("narrow"), double{0.001F});
  EXPECT_EQ(attributes.Float("wide"), 0.001);
}

TEST(Reader, TakesABomAndCrlf) {
  std::string text = "\xef\xbb\xbf";
  for (const char c : Sampler()) text += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(Print(Read(text)), Print(Read(Sampler())));
}

TEST(Reader, TakesTheFullyGenericForm) {
  const Module module = Read(R"("builtin.module"() <{sym_name = "m"}> ({
    "func.func"() <{function_type = (tensor<f32>) -> tensor<f32>, sym_name = "main", sym_visibility = "private"}> ({
    ^bb0(%x: tensor<f32>):
      "func.return"(%x) : (tensor<f32>) -> ()
    }) : () -> ()
  }) : () -> ())");
  EXPECT_TRUE(
      Says(Print(module), {"module @m", "private @main(%0: tensor<f32>) -> (tensor<f32>)"}));
}

TEST(Reader, KeepsUnknownOpsAndTypes) {
  const Module module = Read(R"(func.func @main() {
    %0 = stablehlo.constant dense<[1, 2]> : tensor<2xi3>
    %1 = "acme.magic"(%0) {mode = #acme.mode<a -> b, "}">} : (tensor<2xi3>) -> tensor<?xf8E5M2>
    return
  })",
                             "f.mlir");
  EXPECT_TRUE(Says(Print(module),
                   {"dense<[1, 2]> : tensor<2xi3>",
                    R"("acme.magic"(%0) {mode = #acme.mode<a -> b, "}">})", "tensor<?xf8E5M2>"}));
  EXPECT_TRUE(Says(ErrorOf([&] { RequireKnown(module, module.Entry()); }),
                   {"UNIMPLEMENTED", "f.mlir:2:10", "tensor<2xi3>"}));
  EXPECT_TRUE(
      Says(Refusal("%0 = acme.magic [%a] : tensor<2xf32>"), {"UNIMPLEMENTED", "acme.magic"}));
}

TEST(Reader, ErrorsGiveLineAndColumn) {
  EXPECT_TRUE(Says(Refusal("%0 = stablehlo.add %a, %b : tensor<2xf32>"),
                   {"f.mlir:2:24", "%b is not defined"}));
  EXPECT_TRUE(
      Says(Refusal("%a = stablehlo.abs %a : tensor<2xf32>"), {"f.mlir:2:1", "defined twice"}));
  EXPECT_TRUE(
      Says(Refusal("%0 = stablehlo.add %a, %i : tensor<2xf32>"), {"f.mlir:2:6", "tensor<2xi32>"}));
  EXPECT_TRUE(
      Says(Refusal("%0 = stablehlo.tanh %i : tensor<2xi32>"), {"f.mlir:2:6", "does not take"}));
  EXPECT_TRUE(Says(Refusal("%0 = stablehlo.slice %a [1:3] : (tensor<2xf32>) -> tensor<2xf32>"),
                   {"1:3:1 is not a range"}));
  EXPECT_TRUE(Says(Refusal("%0 = stablehlo.constant dense<[1, 300]> : tensor<2xi8>"),
                   {"f.mlir:2:35", "300"}));
  EXPECT_TRUE(Says(Refusal("%0 = stablehlo.constant dense<[1]> : tensor<2xi8>"),
                   {"f.mlir:2:31", "2 items"}));
  EXPECT_TRUE(
      Says(Refusal("%0 = stablehlo.abs %a : tensor<2xf33>"), {"f.mlir:2:34", "expected a type"}));
  EXPECT_TRUE(Says(Refusal("call @gone() : () -> ()"), {"f.mlir:2:1", "no function @gone"}));
}

TEST(Reader, VerifiesQuantizedTypesAndTheirOps) {
  const auto quantize = [](const std::string& element, const std::string& rest = "") {
    return Refusal(
        fmt::format("%0 = stablehlo.uniform_quantize %a : (tensor<2xf32>) -> "
                    "tensor<2x!quant.uniform<{}>>\n{}",
                    element, rest));
  };
  EXPECT_EQ(Print(Read(Print(Read(Newest())))), Print(Read(Newest())));
  EXPECT_EQ(quantize("i8:f32:0, {0.5:-3, 2.0}"), "no error");
  EXPECT_TRUE(Says(quantize("i8:f32, 0.0"), {"f.mlir:2:", "scale"}));
  EXPECT_TRUE(Says(quantize("i4:f32, 1.0:8"), {"f.mlir:2:", "zero point"}));
  EXPECT_TRUE(Says(quantize("i8:f32:0, {1.0, 1.0, 1.0}"), {"f.mlir:2:", "scales"}));
  EXPECT_TRUE(Says(quantize("i8:f16, 1.0"), {"f.mlir:2:", "f32"}));
  EXPECT_TRUE(Says(quantize("i8:f32, 1.0",
                            "%1 = stablehlo.reshape %0 : "
                            "(tensor<2x!quant.uniform<i8:f32, 1.0>>) -> "
                            "tensor<1x2x!quant.uniform<i8:f32, 2.0>>"),
                   {"f.mlir:3:", "keep the operand's scale"}));
}

TEST(Reader, RefusesARegionWhoseQuantizedTypesAreNotItsOperands) {
  const auto sum = [](double init, double returned) {
    return Refusal(fmt::format(R"(
      %x = stablehlo.uniform_quantize %a : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 1.0>>
      %0 = stablehlo.constant() {{value = dense<0> : tensor<i8>}} : () -> {1}
      %1 = "stablehlo.reduce"(%x, %0) ({{ ^bb0(%p: {0}, %q: {0}):
        %s = stablehlo.add %p, %q : ({0}, {0}) -> {2}
        stablehlo.return %s : {2}
      }}) {{dimensions = array<i64: 0>}} : (tensor<2x!quant.uniform<i8:f32, 1.0>>, {1}) -> {0})",
                               "tensor<!quant.uniform<i8:f32, 1.0>>",
                               fmt::format("tensor<!quant.uniform<i8:f32, {:.1f}>>", init),
                               fmt::format("tensor<!quant.uniform<i8:f32, {:.1f}>>", returned)));
  };
  EXPECT_EQ(sum(1, 1), "no error");
  EXPECT_TRUE(Says(sum(0.5, 1), {"UNIMPLEMENTED", "a region must work in"}));
  EXPECT_TRUE(Says(sum(1, 0.5), {"UNIMPLEMENTED", "a region must work in"}));
}

TEST(Reader, AnUnsignedQuantizedConstantIsPrintedAsMlirTakesIt) {
  const Module module = Read(R"(func.func @main() {
    %0 = stablehlo.constant() {value = dense<[255, 1]> : tensor<2xui8>}
        : () -> tensor<2x!quant.uniform<ui8:f32, 1.0>>
    return
  })");
  EXPECT_TRUE(Says(Print(module), {"dense<[-1, 1]> : tensor<2xi8>", "!quant.uniform<u8:f32"}));
}

TEST(Reader, VerifiesWhatItCanOfOpsWithOpenDimensions) {
  const auto add = [](const std::string& right, const std::string& result) {
    return ErrorOf([&] {
      Read(
          fmt::format("func.func @main(%a: tensor<?x2xf32>, %b: {0}) {{\n"
                      "%0 = stablehlo.add %a, %b : (tensor<?x2xf32>, {0}) -> {1}\nreturn }}",
                      right, result));
    });
  };
  EXPECT_EQ(add("tensor<5x?xf32>", "tensor<?x2xf32>"), "no error");
  EXPECT_TRUE(Says(add("tensor<?x3xf32>", "tensor<?x2xf32>"), {"the same shape"}));
  EXPECT_TRUE(Says(add("tensor<?x2xf32>", "tensor<?x2xi32>"), {"INVALID_ARGUMENT", "i32"}));
}

TEST(Reader, HasLimits) {
  EXPECT_TRUE(
      Says(Refusal("call @main(%a, %i) : (tensor<2xf32>, tensor<2xi32>) -> ()"), {"calls itself"}));
  EXPECT_TRUE(
      Says(Refusal("\"a.b\"() {x = " + std::string(100'000, '[')), {"nesting is over the limit"}));
  EXPECT_TRUE(Says(Refusal("%0 = stablehlo.iota dim = 0 : tensor<99999999999x99999999999xf32>"),
                   {"over the limit"}));
  std::string doubling = "func.func @f0() { return }\n";
  for (int i = 1; i < 40; ++i)
    doubling +=
        fmt::format("func.func @f{}() {{ call @f{}() : () -> () call @f{}() : () -> () return }}\n",
                    i, i - 1, i - 1);
  const Module module = Read(doubling);
  EXPECT_TRUE(
      Says(ErrorOf([&] { Inline(module, module.functions.back()); }), {"RESOURCE_EXHAUSTED"}));
}

// `levels` branches, each inside the one before.
std::string NestedBranches(int levels) {
  std::string text = "func.func @main(%i: tensor<i32>) -> tensor<i32> {\n";
  for (int level = 0; level < levels; ++level)
    text += fmt::format("%r{} = \"stablehlo.case\"(%i) ({{\n", level);
  text += fmt::format("%r{} = stablehlo.negate %i : tensor<i32>\n", levels);
  for (int level = levels; level > 0; --level) {
    text += fmt::format("stablehlo.return %r{} : tensor<i32>\n", level);
    text += "}) : (tensor<i32>) -> tensor<i32>\n";
  }
  return text + "return %r0 : tensor<i32>\n}";
}

TEST(Reader, RegionsNestToTheStatedLimit) {
  const Module module = Read(NestedBranches(100));
  EXPECT_EQ(Print(Read(Print(module))), Print(module));
  EXPECT_EQ(ErrorOf([&] { Inline(module, module.Entry()); }), "no error");
  EXPECT_TRUE(Says(ErrorOf([] { Read(NestedBranches(101)); }), {"over the limit of 100"}));
}

TEST(Reader, AttributesAndTypesNestToTheStatedLimit) {
  const auto list = [](int levels) {
    const std::string value = std::string(levels, '[') + "1 : i32" + std::string(levels, ']');
    return Refusal("\"a.b\"() {x = " + value + "} : () -> ()");
  };
  const auto tuple = [](int levels) {
    std::string type;
    for (int level = 0; level < levels; ++level) type += "tuple<";
    return Refusal("%0 = \"a.b\"() : () -> " + type + "tuple<>" + std::string(levels, '>'));
  };
  EXPECT_EQ(list(100), "no error");
  EXPECT_EQ(tuple(100), "no error");
  EXPECT_TRUE(Says(list(101), {"over the limit of 100"}));
  EXPECT_TRUE(Says(tuple(101), {"over the limit of 100"}));
}

TEST(Reader, ConstantsKeepEveryBitThroughText) {
  EXPECT_TRUE(rc::check([] {
    const ElementType type = (*rc::gen::elementOf(kAllElementTypes)).type;
    HostArray array({type, *rc::gen::element(Dims{}, Dims{0, 2}, Dims{2, 3}, Dims{65})});
    for (int64_t part = 0; part < array.size() * PartCount(type); ++part) {
      const uint64_t bits = *rc::gen::resize(100, rc::gen::arbitrary<uint64_t>());
      SetPartBits(array, part, type == ElementType::kBool ? bits % 2 : bits);
    }
    Builder builder;
    const Module module = Read(Print(builder.Finish({Constant(builder, array)})));
    RC_ASSERT(module.Entry().body.ops[0].attributes.DenseArray("value").Expand() == array);
  }));
}

TEST(Reader, DamagedTextGivesAPlacedErrorOrAModuleThatPrints) {
  EXPECT_TRUE(rc::check([] {
    for (int round = 0; round < 10; ++round) {
      std::string text = round % 2 == 0 ? Sampler() : Newest();
      const auto place = [&] {
        return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size()));
      };
      const std::string piece = text.substr(place(), *rc::gen::inRange<size_t>(0, 12));
      text.replace(place(), *rc::gen::element<size_t>(0, 1, 1, 1, 5, 10'000), piece);
      try {
        RC_ASSERT(!Print(Read(text, "f.mlir")).empty());
      } catch (const Error& error) {
        RC_ASSERT(std::string_view(error.what()).starts_with("f.mlir:"));
      }
    }
  }));
}

TEST(Builder, ChecksEachOpAsItIsAdded) {
  Builder builder;
  const Value x = builder.Parameter(ArrayType{ElementType::kF32, {2, 3}});
  EXPECT_EQ(MatrixProduct(x, Transpose(x, {1, 0})).dims(), (Dims{2, 2}));
  EXPECT_TRUE(
      Says(ErrorOf([&] { MatrixProduct(x, x); }), {"stablehlo.dot_general", "do not match"}));
  Builder other;
  EXPECT_TRUE(Says(ErrorOf([&] { x + other.Parameter(x.type()); }), {"another"}));
}

}  // namespace
}  // namespace assay::ir
