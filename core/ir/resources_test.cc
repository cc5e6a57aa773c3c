#include "assay/core/ir/resources.h"

#include "assay/core/base/file.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::ir {
namespace {

using testing_support::ErrorOf;
using testing_support::Says;

std::string ResourcesFile(const std::string& extension) {
  return ReadFile(ASSAY_SOURCE_DIR "/core/ir/fuzz/resources." + extension);
}

std::string WithBlob(const std::string& ops, const std::string& blob) {
  return "func.func @main() {\n" + ops + "\nreturn\n}\n{-# dialect_resources: {builtin: {w: \"" +
         blob + "\"}} #-}";
}

TEST(Resources, AreReadAsConstantsThatShareTheirElements) {
  for (const char* const extension : {"mlir", "mlirbc"}) {
    const Module module = Read(ResourcesFile(extension));
    const auto constant = [&](size_t op) -> const Dense& {
      return module.Entry().body.ops[op].attributes.DenseArray("value");
    };
    EXPECT_TRUE(constant(0).data == Array<float>({2}, {1, 2})) << extension;
    EXPECT_EQ(&constant(0), &constant(1)) << extension;
    EXPECT_TRUE(constant(3).data == Array<bool>({3}, {true, false, true})) << extension;
    EXPECT_EQ(ReadHeadings(ResourcesFile(extension)).Entry().body.results.size(), 2);
  }
}

TEST(Resources, MustFitTheirConstants) {
  const auto error = [](const std::string& blob) {
    const std::string op = "stablehlo.constant dense_resource<w> : tensor<2xi8>";
    return ErrorOf([&] { Read(WithBlob(op, blob), "f.mlir"); });
  };
  EXPECT_EQ(error("0x010000000aFf"), "no error");
  EXPECT_TRUE(Says(error("0x01000000010203"), {"f.mlir:2:20", "has 3 bytes", "needs 2"}));
  EXPECT_TRUE(Says(error("0x0100000001"), {"elided", "needs 2"}));
  EXPECT_TRUE(Says(error("0x0102"), {"not a whole blob"}));
  EXPECT_TRUE(Says(error("0x01000000010g"), {"not hexadecimal"}));
}

TEST(Resources, CannotMakeAProgramHuge) {
  std::string shapes;
  std::string repeats;
  std::string dims = "20000x";
  for (int i = 0; i < 40; ++i, dims += "1x") {
    shapes += "stablehlo.constant dense_resource<w> : tensor<" + dims + "i8>\n";
    repeats += "stablehlo.constant dense_resource<w> : tensor<20000xi8>\n";
  }
  const std::string blob = "0x01000000" + std::string(40'000, '7');
  EXPECT_TRUE(Says(ErrorOf([&] { Read(WithBlob(shapes, blob)); }), {"over 16 times"}));
  EXPECT_EQ(Read(WithBlob(repeats, blob)).Entry().body.ops.size(), 40);
  EXPECT_FALSE(WithResourcesInline(WithBlob(repeats, blob)));
}

TEST(Resources, AreWrittenInline) {
  const std::string text = ResourcesFile("mlir");
  const std::string plain = WithResourcesInline(text).value_or("");
  EXPECT_EQ(plain.find("_resource"), std::string::npos);
  EXPECT_EQ(Print(Read(plain)), Print(Read(text)));
  EXPECT_FALSE(WithResourcesInline(plain));

  EXPECT_TRUE(IsBytecodeWithResources(ResourcesFile("mlirbc")));
  EXPECT_FALSE(IsBytecodeWithResources(WriteBytecode(Read(ResourcesFile("mlirbc")))));
}

TEST(Resources, AreWrittenInlineAmongOpsAndTypesThatAssayLacks) {
  const std::string rest = R"( acme.magic [%0] {note = "dense_resource<w> {-#"} // {-#)";
  const std::string text =
      WithBlob("%0 = stablehlo.constant dense_resource<w> : tensor<2xi7>" + rest, "0x010000003C40");
  EXPECT_EQ(WithResourcesInline(text),
            "func.func @main() {\n%0 = stablehlo.constant dense<\"0x3C40\"> : tensor<2xi7>" + rest +
                "\nreturn\n}\n");
}

}  // namespace
}  // namespace assay::ir
