#include <bit>
#include <cmath>

#include "assay/core/base/compile_options.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/pjrt_types.h"
#include "assay/core/base/text.h"
#include "assay/core/testing/support.h"

namespace assay {
namespace {

using namespace std::string_literals;
using testing_support::ErrorOf;
using testing_support::Says;

TEST(Floats, EveryHalfSurvivesDecodingAndTiesGoToEven) {
  for (const ElementType type : {ElementType::kF16, ElementType::kBF16}) {
    for (uint64_t bits = 0; std::isfinite(DecodeFloat(type, bits + 1)); ++bits) {
      const double value = DecodeFloat(type, bits);
      ASSERT_EQ(EncodeFloat(type, value), bits);
      ASSERT_EQ(EncodeFloat(type, -value), bits | 0x8000);
      ASSERT_EQ(EncodeFloat(type, (value + DecodeFloat(type, bits + 1)) / 2), bits + bits % 2);
    }
  }
  EXPECT_EQ(DecodeFloat(ElementType::kF16, 0x7bff), 65504);
  EXPECT_EQ(EncodeFloat(ElementType::kF16, 65520), 0x7c00);
  EXPECT_EQ(DecodeFloat(ElementType::kBF16, EncodeFloat(ElementType::kBF16, 3.14)), 3.140625);
  EXPECT_EQ(EncodeFloat(ElementType::kF32, 0.1), std::bit_cast<uint32_t>(0.1F));
}

// ci/formats_vs_ml_dtypes.py has every value. These are from the formats' own standards.
TEST(Floats, EachNarrowFormatEndsAndOverflowsInItsOwnWay) {
  using enum ElementType;
  const auto rounded = [](ElementType type, double value) {
    return DecodeFloat(type, EncodeFloat(type, value));
  };
  EXPECT_EQ(rounded(kF8E4M3FN, 464), 448);
  EXPECT_TRUE(std::isnan(rounded(kF8E4M3FN, 465)));
  EXPECT_EQ(DecodeFloat(kF8E4M3FN, 1), 0x1p-9);
  EXPECT_EQ(rounded(kF8E5M2, 61439), 57344);
  EXPECT_EQ(rounded(kF8E5M2, 61440), HUGE_VAL);
  EXPECT_EQ(EncodeFloat(kF8E4M3FNUZ, -0.0), 0);
  EXPECT_EQ(EncodeFloat(kF8E4M3FNUZ, NAN), 0x80);
  EXPECT_EQ(rounded(kF4E2M1FN, -100), -6);
  EXPECT_EQ(DecodeFloat(kF8E8M0FNU, 0), 0x1p-127);
}

TEST(Packing, PutsTheFirstElementInTheLowBitsAndIsUndone) {
  HostArray nibbles({ElementType::kI4, {3}});
  for (int64_t i = 0; i < 3; ++i) SetPartBits(nibbles, i, -1 - i);
  EXPECT_TRUE(Pack(nibbles) == std::vector({std::byte{0xef}, std::byte{0x0d}}));
  for (const ElementInfo& info : kAllElementTypes) {
    HostArray array({info.type, {7}});
    for (int64_t i = 0; i < array.size(); ++i) SetPartBits(array, i, 0xa5 + 37 * i);
    EXPECT_TRUE(Unpack(Pack(array), array.type()) == array) << info.name;
  }
}

TEST(Arrays, RefuseWrongTypesAndSizes) {
  EXPECT_TRUE(Says(ErrorOf([] { Array<float>({2, 2}, {1, 2, 3}); }), {"needs 4 values"}));
  EXPECT_TRUE(Says(ErrorOf([] { Array<float>(HostArray({ElementType::kI32, {1}})); }),
                   {"cannot be read as f32"}));
  EXPECT_TRUE(
      Says(ErrorOf([] { Array<float>::Zeros({1LL << 40, 0, 1LL << 40}); }), {"over the limit"}));
  EXPECT_TRUE(Says(ErrorOf([] { Array<float>::Zeros({-1}); }), {"negative"}));
}

std::string Npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(Npy, RoundTripsEveryTypeAndShape) {
  for (const ElementInfo& info : kAllElementTypes) {
    for (const Dims& dims : {Dims{}, Dims{3}, Dims{2, 0}, Dims{2, 3}}) {
      HostArray array({info.type, dims});
      for (int64_t i = 0; i < array.size(); ++i) SetPartBits(array, i, i % 2);
      EXPECT_TRUE(DecodeNpy(EncodeNpy(array)) == array) << array.type().ToString();
    }
  }
}

TEST(Npy, SpellsShapesAsNumPyDoes) {
  EXPECT_TRUE(Says(EncodeNpy(Array<float>::Zeros({})), {"'shape': (), }"}));
  EXPECT_TRUE(Says(EncodeNpy(Array<float>::Zeros({2})), {"'shape': (2,), }"}));
  EXPECT_TRUE(Says(EncodeNpy(Array<float>::Zeros({4, 1})), {"'shape': (4, 1), }"}));
}

TEST(Npy, ReadsFortranOrderAndBigEndian) {
  const std::string bytes = Npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }",
                                "\0\1\0\4\0\2\0\5\0\3\0\6"s);
  EXPECT_TRUE(DecodeNpy(bytes) == Array<int16_t>({2, 3}, {1, 2, 3, 4, 5, 6}));
}

TEST(Npy, SaysWhatIsWrong) {
  EXPECT_TRUE(Says(ErrorOf([] { DecodeNpy("1,2,3,4,5,6,7,8"); }), {"not a .npy file"}));
  EXPECT_TRUE(Says(
      ErrorOf([] { DecodeNpy(Npy("{'descr': '<U3', 'fortran_order': False, 'shape': ()}", "")); }),
      {"'<U3'"}));
  EXPECT_TRUE(Says(
      ErrorOf([] { DecodeNpy(Npy("{'descr': '|V1', 'fortran_order': False, 'shape': ()}", "a")); }),
      {"UNIMPLEMENTED", "'V1'"}));
  const std::string whole = EncodeNpy(Array<float>({2}, {1, 2}));
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(DecodeNpy(whole.substr(0, size)), Error);
}

TEST(Npy, AnAbsurdSizeIsRefusedBeforeMemoryIsAskedFor) {
  const testing_support::TempFolder folder;
  const std::string path = folder.Write(
      "a.npy", Npy("{'descr': '<f8', 'fortran_order': False, 'shape': (100000000000000,)}", "1"));
  EXPECT_TRUE(Says(ErrorOf([&] { ReadNpy(path); }), {"a.npy", "but the file has 1"}));
}

TEST(Text, Globs) {
  EXPECT_TRUE(MatchesGlob("numerics/*/f32", "numerics/fft/prime/f32"));
  EXPECT_TRUE(MatchesGlob("*a?c**", "aabc"));
  EXPECT_FALSE(MatchesGlob("*/f32", "numerics/f32x"));
  EXPECT_FALSE(MatchesGlob("", "a"));
}

TEST(Text, PrintableKeepsUtf8AndEscapesTheRest) {
  EXPECT_EQ(Printable("é→😀\t\r\n"), "é→😀\t\n");
  EXPECT_EQ(Printable("\x1b[\xff\xc0\x80\xed\xa0\x80\xe2\x82"),
            R"(\x1b[\xff\xc0\x80\xed\xa0\x80\xe2\x82)");
}

TEST(Text, DecodesWhatWindowsSaves) {
  EXPECT_EQ(DecodeText("\xef\xbb\xbfok"), "ok");
  EXPECT_EQ(DecodeText("\xff\xfeo\0\xe9\0\x3d\xd8\x00\xde"s), "oé😀");
  EXPECT_EQ(DecodeText("\xfe\xff\0o"s), "o");
}

TEST(Options, TextAndPjrtFormsRoundTrip) {
  const Options options = {{"a", "8"s}, {"b", int64_t{-8}}, {"c", Dims{1, 2}}, {"d", 2.0},
                           {"e", true}, {"f", "x y"s},      {"g", "[x]"s}};
  for (const auto& [name, value] : options)
    EXPECT_TRUE(ParseOptionValue(ToString(value)) == value) << name;
  EXPECT_TRUE(FromPjrt(ToPjrt(options)) == options);
}

TEST(CompileOptions, AreTheBytesThatXlaExpects) {
  EXPECT_EQ(EncodeCompileOptions(std::nullopt, {}), "\x1a\x04\x20\x01\x28\x01");
  const std::string bytes = EncodeCompileOptions(300, {{"flag", true}, {"ratio", 0.5}});
  EXPECT_EQ(DecodeCompileOptions(bytes).device_ids, Dims{300});
  EXPECT_THROW(DecodeCompileOptions(bytes.substr(0, bytes.size() - 1)), Error);
}

}  // namespace
}  // namespace assay
