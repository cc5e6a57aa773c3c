#include <rapidcheck.h>

#include "assay/core/base/elements.h"
#include "assay/core/base/file.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/bytecode/wire.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::ir {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;

std::string Sample(const std::string& name) {
  return ReadFile(ASSAY_SOURCE_DIR "/core/ir/fuzz/" + name);
}

// Bytecode spells out every default, so two programs are compared once both have been through it.
std::string Canonical(const std::string& code) { return Print(Read(WriteBytecode(Read(code)))); }

TEST(Bytecode, NumbersOfEveryLengthReadBack) {
  EXPECT_TRUE(rc::check([] {
    const uint64_t value =
        *rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()) >> *rc::gen::inRange(0, 64);
    const auto negative = static_cast<int64_t>(0 - value);
    const std::string bytes = bytecode::Encoder().Number(value).Signed(negative).Take();
    bytecode::Cursor cursor(bytes);
    RC_ASSERT(cursor.Number() == value);
    RC_ASSERT(cursor.Signed() == negative);
    RC_ASSERT(cursor.empty());
  }));
}

TEST(Bytecode, ReadsWhatJaxlibWrote) {
  const std::string code = Sample("attributes.mlirbc");
  EXPECT_EQ(VersionOfBytecode(code), kPlainBytecodeVersion);
  EXPECT_TRUE(Says(Print(Read(code)),
                   {"module @kinds", "tensor<?x2xf8E5M2>", "tf.aliasing_output = 0 : i32",
                    "-3 : i8", "dot_algorithm<lhs_precision_type = tf32",
                    "num_primitive_operations = 3", "#stablehlo<transpose ADJOINT>",
                    "slice_sizes = array<i64: 1, 6>", "decomposition = @twice", "handle = 5"}));
  EXPECT_EQ(Canonical(code), Canonical(Sample("attributes.mlir")));
}

TEST(Bytecode, ReadsShardysAttributesAsTheirText) {
  const Module module = Read(Sample("shardings.mlirbc"));
  const Module expected = Read(Sample("shardings.mlir"));
  EXPECT_EQ(module.meshes, expected.meshes);
  for (const size_t parameter : {0, 1}) {
    EXPECT_EQ(module.Entry().parameter_attributes.at(parameter).Find("sdy.sharding")->text,
              expected.Entry().parameter_attributes[parameter].Find("sdy.sharding")->text);
  }
  for (const NamedAttribute& entry : expected.Entry().body.ops[0].attributes.entries())
    EXPECT_EQ(module.Entry().body.ops.at(0).attributes.Find(entry.name)->text, entry.value.text);
}

TEST(Bytecode, WritingChangesNothingThatWasReadFromIt) {
  for (const char* const name : {"attributes.mlirbc", "sampler.mlir"}) {
    const std::string once = Canonical(Sample(name));
    EXPECT_EQ(Canonical(once), once) << name;
  }
  EXPECT_EQ(Canonical(Sample("attributes.mlirbc")), Print(Read(Sample("attributes.mlirbc"))));
}

TEST(Bytecode, ConstantsKeepEveryBit) {
  EXPECT_TRUE(rc::check([] {
    const ElementType type = (*rc::gen::elementOf(kAllElementTypes)).type;
    HostArray array({type, *rc::gen::element(Dims{}, Dims{0, 2}, Dims{2, 4}, Dims{3}, Dims{65})});
    const bool is_splat = *rc::gen::arbitrary<bool>();
    uint64_t bits = 0;
    for (int64_t part = 0; part < array.size() * PartCount(type); ++part) {
      if (part == 0 || !is_splat) bits = *rc::gen::resize(100, rc::gen::arbitrary<uint64_t>());
      SetPartBits(array, part, type == ElementType::kBool ? bits % 2 : bits);
    }
    Builder builder;
    const Module module = Read(WriteBytecode(builder.Finish({Constant(builder, array)})));
    RC_ASSERT(module.Entry().body.ops[0].attributes.DenseArray("value").Expand() == array);
  }));
}

TEST(Bytecode, ChloTravelsAsAComposite) {
  Builder builder;
  const Module module =
      builder.Finish({Apply(OpKind::kErf, builder.Parameter(ArrayType{ElementType::kF32, {3}}))});
  const std::string code = WriteOldestBytecode(module);
  EXPECT_TRUE(Says(code, {"composite_v1", "chlo.erf"}));
  EXPECT_EQ(Print(Read(code)), Print(module));
}

TEST(Bytecode, AnOlderVersionIsWrittenUnlessTheProgramNeedsANewer) {
  const Module plain = Read(R"(func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
    %0 = stablehlo.exponential %x : tensor<2xf32>
    return %0 : tensor<2xf32>
  })");
  const std::string old = WriteBytecode(plain, kOldestBytecodeVersion);
  EXPECT_TRUE(Says(old, {"StableHLO_v1.0.0", "exponential_v1"}));
  EXPECT_TRUE(Says(WriteOldestBytecode(plain), {"StableHLO_v1.10.0", "exponential_v2"}));
  EXPECT_TRUE(Says(WriteBytecode(plain), {"StableHLO_v1.27.0"}));
  EXPECT_EQ(Canonical(old), Canonical(Print(plain)));
  EXPECT_TRUE(Says(ErrorOf([] {
                     WriteBytecode(Read(Sample("attributes.mlir"), "a.mlir"),
                                   kOldestBytecodeVersion);
                   }),
                   {"UNIMPLEMENTED", "a.mlir:"}));
  EXPECT_TRUE(Says(ErrorOf([&] { WriteBytecode(plain, {0, 9, 0}); }), {"StableHLO 0.9.0"}));
}

TEST(Bytecode, ReadsTheNewestTypesAndOpsAsJaxlibWritesThem) {
  const std::string code = Sample("newest.mlirbc");
  EXPECT_EQ(VersionOfBytecode(code), kBytecodeVersion);
  EXPECT_TRUE(Says(Print(Read(code)),
                   {"stablehlo.fma", "!quant.uniform<i4<-7:7>:f32:1, {", "tensor<2xf8E5M3FNU>",
                    "block_scaling_config", "ulps = 2", "#stablehlo.bounds<8, ?>"}));
  EXPECT_EQ(Canonical(code), Canonical(Sample("newest.mlir")));
}

TEST(Bytecode, ANewOpNeedsItsVersion) {
  Builder builder;
  const Value x = builder.Parameter(ArrayType{ElementType::kF32, {3}});
  const Module module = builder.Finish({Apply(OpKind::kFma, {x, x, x})});
  EXPECT_EQ(VersionOfBytecode(WriteOldestBytecode(module)), (BytecodeVersion{1, 24, 0}));
  EXPECT_TRUE(Says(ErrorOf([&] { WriteBytecode(module, {1, 23, 0}); }), {"UNIMPLEMENTED", "fma"}));
}

TEST(Bytecode, AnOpThatCannotBeWrittenIsNamed) {
  const Module module = Read("func.func @main() {\n \"acme.magic\"() : () -> ()\n return }", "f");
  EXPECT_TRUE(
      Says(ErrorOf([&] { WriteBytecode(module); }), {"UNIMPLEMENTED", "f:2:", "acme.magic"}));
}

TEST(Bytecode, AnOpOfALaterVersionIsNotDamage) {
  std::string code = Sample("attributes.mlirbc");
  code.replace(code.find("sort_v1"), 4, "soon");
  EXPECT_TRUE(Says(ErrorOf([&] { Read(code); }), {"UNIMPLEMENTED", "vhlo.soon_v1"}));
  EXPECT_EQ(ReadHeadings(code).Entry().name, "main");
}

TEST(Headings, AreThoseOfTheWholeModuleInEveryForm) {
  const auto headings = [](const Module& module) {
    std::string text;
    for (const Function& each : module.functions) {
      text += each.name + ToString(each.TypesOf(each.body.parameters)) +
              ToString(each.TypesOf(each.body.results));
    }
    return text;
  };
  const std::string pretty = Sample("attributes.mlir");
  for (const std::string& code : {pretty, Print(Read(pretty)), WriteBytecode(Read(pretty)),
                                  Sample("attributes.mlirbc"), Sample("sampler.mlir")}) {
    EXPECT_EQ(headings(ReadHeadings(code)), headings(Read(code)));
    EXPECT_TRUE(ReadHeadings(code).Entry().body.ops.empty());
  }
}

TEST(Bytecode, EveryCutIsAnError) {
  const std::string code = Sample("attributes.mlirbc");
  for (size_t size = kBytecodeMagic.size(); size < code.size(); ++size) {
    ASSERT_TRUE(Says(ErrorOf([&] { Read(code.substr(0, size), "f.mlirbc"); }),
                     {"INVALID_ARGUMENT", "f.mlirbc", "byte"}))
        << size;
  }
}

TEST(Bytecode, DamageGivesAPlacedErrorOrAModuleThatPrints) {
  EXPECT_TRUE(rc::check([] {
    const std::string whole = Sample(
        *rc::gen::element<std::string>("attributes.mlirbc", "shardings.mlirbc", "newest.mlirbc"));
    for (int round = 0; round < 10; ++round) {
      std::string code = whole;
      for (int changes = *rc::gen::element(1, 1, 2, 8); changes > 0; --changes) {
        code[*rc::gen::resize(100, rc::gen::inRange(kBytecodeMagic.size(), code.size()))] =
            *rc::gen::resize(100, rc::gen::arbitrary<char>());
      }
      try {
        RC_ASSERT(!Print(Read(code, "f.mlirbc")).empty());
      } catch (const Error& error) {
        RC_ASSERT(std::string_view(error.what()).starts_with("f.mlirbc:"));
      }
    }
  }));
}

}  // namespace
}  // namespace assay::ir
