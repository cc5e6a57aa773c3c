#include "assay/conformance/inputs/testing/files.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <bit>
#include <cmath>
#include <filesystem>

#include "assay/conformance/inputs/convert.h"
#include "assay/conformance/inputs/files/formats.h"
#include "assay/conformance/inputs/match.h"
#include "assay/core/base/elements.h"
#include "assay/core/base/file.h"
#include "assay/core/base/npy.h"
#include "assay/core/testing/support.h"

namespace assay::inputs {
namespace {

using testing_support::EncodeSafetensors;
using testing_support::ErrorOf;
using testing_support::NamedArrays;
using testing_support::SafetensorsWith;
using testing_support::Says;
using testing_support::TempFolder;
using testing_support::WriteNpz;
using testing_support::WriteZip;

// NumPy and the safetensors library wrote these, which the fuzzer also starts from.
std::string Sample(const std::string& name) {
  return ASSAY_SOURCE_DIR "/conformance/inputs/fuzz/" + name;
}

HostArray AnyArray() {
  const auto size = rc::gen::inRange<int64_t>(0, 5);
  HostArray array({(*rc::gen::elementOf(kElementTypes)).type,
                   *rc::gen::container<Dims>(*rc::gen::inRange<size_t>(0, 4), size)});
  int next = *rc::gen::inRange(0, 256);
  for (std::byte& byte : array.bytes()) byte = static_cast<std::byte>(next++);
  return array;
}

std::string ErrorOfBytes(const std::string& bytes) {
  return ErrorOf([&] {
    for (const StoredArray& array : ListAnyFormat({.view = bytes})) {
      if (array.unsupported.empty()) array.load();
    }
  });
}

TEST(InputFiles, EachFormatGivesBackWhatWasWrittenInNaturalOrder) {
  EXPECT_TRUE(rc::check([] {
    const TempFolder folder;
    NamedArrays arrays;
    for (int i = 0, count = *rc::gen::inRange(1, 13); i < count; ++i) {
      arrays.emplace_back("arr_" + std::to_string(i), AnyArray());
      folder.Write("each/" + arrays[i].first + ".npy", EncodeNpy(arrays[i].second));
    }
    const NamedArrays backwards(arrays.rbegin(), arrays.rend());
    folder.Write("hash", EncodeSafetensors(backwards));
    WriteNpz(folder / "stored.npz", backwards);
    WriteNpz(folder / "compressed.npz", backwards, /*compress=*/true);
    for (const char* name : {"each", "hash", "stored.npz", "compressed.npz"}) {
      const Inputs inputs = InOrder(ListSources({folder / name}));
      RC_ASSERT(inputs.size() == arrays.size());
      for (size_t i = 0; i < inputs.size(); ++i) RC_ASSERT(*inputs[i].Load() == arrays[i].second);
    }
  }));
}

TEST(InputFiles, ReadsWhatNumPyAndSafetensorsWrite) {
  const Array<int16_t> ramp({2, 3}, {0, 1, 2, 3, 4, 5});
  for (const char* name : {"zip64.npz", "compressed.npz"}) {
    const StoredArrays arrays = ListSources({Sample(name)})[0].arrays;
    ASSERT_EQ(arrays.size(), 3);
    EXPECT_TRUE(*arrays[0].load() == ramp);
    EXPECT_TRUE(*arrays[1].load() == ramp);
    EXPECT_TRUE(Says(ErrorOf([&] { Input::Of(arrays[2]); }), {"'text' in", name, "'<U1'"}));
  }
  EXPECT_TRUE(*ListSources({Sample("columns.npy")})[0].arrays[0].load() == ramp);
  EXPECT_TRUE(*ListSources({Sample("two.safetensors")})[0].arrays[1].load() == ramp);
}

TEST(InputFiles, ReadsTheNarrowFloatsOfSafetensors) {
  const std::string bytes =
      SafetensorsWith(R"({"a":{"dtype":"F4","shape":[2,2],"data_offsets":[0,2]},
                          "b":{"dtype":"F8_E4M3","shape":[1],"data_offsets":[2,3]}})",
                      "\x21\xf7\x7e");
  const StoredArrays arrays = ListAnyFormat({.view = bytes});
  EXPECT_TRUE(Convert(*arrays.at(0).load(), ElementType::kF32) ==
              Array<float>({2, 2}, {0.5, 1, 6, -6}));
  EXPECT_TRUE(Convert(*arrays.at(1).load(), ElementType::kF32) == Array<float>({1}, {448}));
}

TEST(InputFiles, DataIsBorrowedUnlessItIsUnaligned) {
  const TempFolder folder;
  const Array<float> floats({2}, {1, 2});
  const auto is_borrowed = [&](const std::string& path) {
    const Bytes bytes = Bytes::Map(path);
    const SharedArray array = ListAnyFormat(bytes).back().load();
    EXPECT_TRUE(*array == floats);
    const auto* const data = reinterpret_cast<const char*>(array->bytes().data());
    return data >= bytes.view.data() && data < bytes.view.data() + bytes.view.size();
  };
  EXPECT_TRUE(is_borrowed(folder.Write("a.npy", EncodeNpy(floats))));
  EXPECT_TRUE(is_borrowed(folder.Write("a", EncodeSafetensors({{"w", floats}}))));
  EXPECT_FALSE(is_borrowed(
      folder.Write("b", EncodeSafetensors({{"odd", Array<int8_t>::Scalar(1)}, {"w", floats}}))));
  // A member's data comes 30 bytes and its name after the start.
  WriteNpz(folder / "a.npz", {{"ww", floats}});
  EXPECT_TRUE(is_borrowed(folder / "a.npz"));
  WriteNpz(folder / "b.npz", {{"w", floats}});
  EXPECT_FALSE(is_borrowed(folder / "b.npz"));
}

TEST(InputFiles, AFileThatIsCutShortAnywhereIsRefused) {
  for (const char* name : {"columns.npy", "two.safetensors", "zip64.npz", "compressed.npz"}) {
    const std::string whole = ReadFile(Sample(name));
    ASSERT_EQ(ErrorOfBytes(whole), "no error");
    for (size_t size = 0; size < whole.size(); ++size)
      ASSERT_NE(ErrorOfBytes(whole.substr(0, size)), "no error") << name << " at " << size;
  }
}

TEST(InputFiles, DamageGivesAnErrorOrArraysOfTheListedTypes) {
  EXPECT_TRUE(rc::check([] {
    std::string bytes = ReadFile(Sample(*rc::gen::element<std::string>(
        "columns.npy", "two.safetensors", "zip64.npz", "compressed.npz")));
    const auto place = rc::gen::resize(100, rc::gen::inRange<size_t>(0, bytes.size()));
    for (int i = *rc::gen::inRange(1, 4); i > 0; --i) bytes[*place] = *rc::gen::arbitrary<char>();
    ErrorOf([&] {
      for (const StoredArray& array : ListAnyFormat({.view = bytes})) {
        if (array.unsupported.empty()) RC_ASSERT(HostArray(*array.load()).type() == array.type);
      }
    });
  }));
}

TEST(InputFiles, SaysWhatIsWrongWithAHeader) {
  const auto with = [](const std::string& fields) {
    return ErrorOfBytes(SafetensorsWith(R"({"w":{"dtype":"F32",)" + fields + "}}", "1234"));
  };
  EXPECT_TRUE(Says(with(R"("shape":[100000000000],"data_offsets":[0,4])"), {"'w'", "it has 4"}));
  EXPECT_TRUE(Says(with(R"("shape":[2],"data_offsets":[0,8])"), {"cut short"}));
  EXPECT_TRUE(Says(with(R"("shape":[-1],"data_offsets":[0,4])"), {"'shape'"}));
  EXPECT_TRUE(Says(with(R"("shape":[1],"data_offsets":[4,0])"), {"'data_offsets'"}));
  EXPECT_TRUE(Says(ErrorOfBytes("\xff\xff\xff\xff\xff\xff\xff\x7f{}"), {"claims"}));
  EXPECT_TRUE(Says(ErrorOfBytes("version https://git-lfs.github.com/spec/v1"), {"git lfs pull"}));

  const TempFolder folder;
  WriteZip(folder / "m.bin", {{"m/data.pkl", "."}}, /*compress=*/false);
  EXPECT_TRUE(Says(ErrorOf([&] { ListSources({folder / "m.bin"}); }), {"m.bin", "torch.save"}));
  const std::string cut = EncodeNpy(Array<float>::Zeros({1000})).substr(0, 200);
  WriteZip(folder / "a.npz", {{"w.npy", cut}}, /*compress=*/true);
  EXPECT_TRUE(Says(ErrorOf([&] { ListSources({folder / "a.npz"}); }), {"a.npz: w.npy", "4000"}));
}

TEST(InputFiles, AFolderGivesOnlyItsOwnFilesOfArrays) {
  const TempFolder folder;
  folder.Write("blobs/9f", EncodeSafetensors({{"w", HostArray()}}));
  for (const char* name : {"config.json", "._x.npy", "onnx/x.npy"})
    folder.Write(std::string("snapshot/") + name, "{}");
  const auto list = [&] { return ListSources({folder / "snapshot"}); };
  EXPECT_TRUE(Says(ErrorOf(list), {"snapshot has no .npy"}));
  std::filesystem::create_symlink("../blobs/9f", folder / "snapshot/model-1.safetensors");
  EXPECT_EQ(list()[0].arrays.size(), 1);
  std::filesystem::create_symlink("../blobs/lost", folder / "snapshot/model-2.safetensors");
  EXPECT_TRUE(Says(ErrorOf(list), {"cannot read", "model-2.safetensors"}));
}

TEST(ConvertInputs, RoundsFloatsAsTheEncoderDoes) {
  EXPECT_TRUE(rc::check([] {
    // Ties are the interesting case.
    const uint32_t bits = *rc::gen::resize(100, rc::gen::inRange<uint32_t>(0, 0x7f00)) << 16 |
                          *rc::gen::element<uint32_t>(0, 1, 0x7fff, 0x8000, 0x8001);
    const auto value = std::bit_cast<float>(bits);
    const HostArray half = Convert(Array<float>::Scalar(value), ElementType::kBF16);
    RC_ASSERT(PartBits(half, 0) == EncodeFloat(ElementType::kBF16, value));
    RC_ASSERT(Array<float>(Convert(half, ElementType::kF32))[0] ==
              DecodeFloat(ElementType::kBF16, PartBits(half, 0)));
  }));
}

TEST(ConvertInputs, RefusesWhatDoesNotFit) {
  EXPECT_TRUE(Convert(Array<int64_t>({2}, {-128, 127}), ElementType::kI8) ==
              Array<int8_t>({2}, {-128, 127}));
  for (const int64_t value : {-129, 128})
    EXPECT_THROW(Convert(Array<int64_t>::Scalar(value), ElementType::kI8), Error);
  EXPECT_THROW(Convert(Array<int8_t>::Scalar(-1), ElementType::kU64), Error);
  const auto narrow = [](float x) { return Convert(Array<float>({2}, {1, x}), ElementType::kF16); };
  EXPECT_TRUE(Says(ErrorOf([&] { narrow(1e5); }), {"element [1]", "f16"}));
  EXPECT_TRUE(IsFinite(narrow(65504)));
  EXPECT_FALSE(IsFinite(narrow(-INFINITY)));
  EXPECT_THROW(Convert(Array<int8_t>::Scalar(8), ElementType::kI4), Error);
  EXPECT_THROW(Convert(Array<float>::Scalar(500), ElementType::kF8E4M3FN), Error);
  EXPECT_THROW(Convert(Array<float>::Scalar(NAN), ElementType::kF4E2M1FN), Error);
}

}  // namespace
}  // namespace assay::inputs
