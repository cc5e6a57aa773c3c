#include "assay/conformance/inputs/match.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <random>

#include "assay/conformance/inputs/names.h"
#include "assay/core/base/elements.h"
#include "assay/core/testing/support.h"

namespace assay::inputs {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing_support::ErrorOf;
using testing_support::Says;
using Words = std::vector<std::string>;

ArrayType Pair(ElementType element = ElementType::kF32) { return {element, {2}}; }

// All its arguments are of one type, so that only names and order can tell them apart.
ir::Module Taking(const Words& names, const std::string& module_name = "jit_f") {
  ir::Function entry{.name = "main", .parameter_names = names};
  for (size_t i = 0; i < names.size(); ++i) entry.body.parameters.push_back(entry.NewValue(Pair()));
  return {.name = module_name, .source = "f.mlir", .functions = {entry}};
}

Source Npy(const std::string& path, const ArrayType& type = Pair()) {
  return {.path = path, .arrays = {{.file = path, .type = type}}};
}

Source Archive(const std::string& path, const Words& keys) {
  Source source{.path = path};
  for (const std::string& key : keys) source.arrays.push_back({path, key, Pair()});
  return source;
}

Source Folder(const Sources& files) {
  Source folder{.is_folder = true};
  for (const Source& file : files)
    folder.arrays.insert(folder.arrays.end(), file.arrays.begin(), file.arrays.end());
  return folder;
}

// The key or the file that each argument gets.
Words Matched(const Words& names, const Sources& sources) {
  Words found;
  for (const Input& input : MatchArguments(Taking(names), sources, /*convert=*/false).inputs)
    found.push_back(input.stored.key.value_or(input.stored.file));
  return found;
}

std::string Refusal(const Words& names, const Sources& sources) {
  return ErrorOf([&] { Matched(names, sources); });
}

TEST(Matching, FindsEachWeightWhateverTheSpellingTheOrderAndTheExtras) {
  EXPECT_TRUE(rc::check([] {
    const auto argument = *rc::gen::element<std::string>(
        "params['h'][{}]['{}']", "arrays['h.{}.{}']", "state.params['h']['{}'].{}",
        "args[0]['h'][{}]['{}'].value", "states['transformer.h.{}.{}']");
    const auto key = *rc::gen::element<std::string>("h.{}.{}", "h/{}/{}", argument);
    Words names;
    Words keys;
    Words all_keys;
    for (int layer = *rc::gen::inRange(1, 13); layer-- > 0;) {
      for (const char* part : {"w", "norm.w", "bias"}) {
        all_keys.push_back(fmt::format(fmt::runtime(key), layer, part));
        if (!keys.empty() && *rc::gen::arbitrary<bool>()) continue;
        keys.push_back(all_keys.back());
        names.push_back(fmt::format(fmt::runtime(argument), layer, part));
      }
    }
    std::shuffle(all_keys.begin(), all_keys.end(), std::mt19937(*rc::gen::arbitrary<uint32_t>()));
    const auto place = *rc::gen::inRange<int64_t>(0, std::ssize(names) + 1);
    names.insert(names.begin() + place, "rest[0]");
    keys.insert(keys.begin() + place, "0.npy");
    RC_ASSERT(Matched(names, {Npy("0.npy"), Archive("m.safetensors", all_keys)}) == keys);
  }));
}

TEST(Matching, NaturalOrderIsTheOrderOfTheNumbers) {
  EXPECT_TRUE(rc::check([](uint32_t a, uint32_t b) {
    RC_PRE(a != b);
    RC_ASSERT(NaturalLess(fmt::format("arr_{:03}.z", a), fmt::format("arr_{}.a", b)) == (a < b));
  }));
  EXPECT_TRUE(rc::check([] {
    const auto name = rc::gen::container<std::string>(3, rc::gen::element('0', '1', '9', '.', 'a'));
    const std::string a = *name;
    const std::string b = *name;
    const std::string c = *name;
    RC_ASSERT((NaturalLess(a, b) != NaturalLess(b, a)) == (a != b));
    RC_ASSERT(!NaturalLess(a, b) || !NaturalLess(b, c) || NaturalLess(a, c));
  }));
}

TEST(Matching, AFullListOfNpyFilesGoesInOrderWhateverTheirNames) {
  const Sources swapped = {Npy("y.npy"), Npy("x.npy")};
  EXPECT_THAT(Matched({"x", "y"}, swapped), ElementsAre("y.npy", "x.npy"));
  EXPECT_THAT(MatchArguments(Taking({"x", "y"}), swapped, false).notes,
              ElementsAre(HasSubstr("y.npy is named like argument 1")));
  EXPECT_THAT(Matched({"x", "y"}, {Folder(swapped)}), ElementsAre("x.npy", "y.npy"));
}

TEST(Matching, WhatNamesLeaveGoesInOrder) {
  const Source weights = Archive("w.npz", {"unused", "w"});
  EXPECT_THAT(
      Matched({"a", "p['w']", "b", "c"}, {Npy("1.npy"), Npy("a.npy"), weights, Npy("0.npy")}),
      ElementsAre("a.npy", "w", "1.npy", "0.npy"));
  EXPECT_THAT(Matched({"w", "x"}, {Archive("all.npz", {"arr_0", "w"})}), ElementsAre("w", "arr_0"));
  EXPECT_THAT(Matched({"p['w']", "x"}, {Folder({Npy("expected.npy"), weights}), Npy("in.npy")}),
              ElementsAre("w", "in.npy"));
  EXPECT_THAT(Matched({"", ""}, {Archive("a.npz", {"w2", "w10"})}), ElementsAre("w2", "w10"));
}

TEST(Matching, TheClosestNameWins) {
  EXPECT_THAT(Matched({"mu['w']", "p['w']"}, {Archive("a", {"w", "mu.w"})}),
              ElementsAre("mu.w", "w"));
  EXPECT_THAT(Matched({"p['fc']['w']"}, {Archive("a", {"fc.b", "model.fc.w"})}),
              ElementsAre("model.fc.w"));
  const Inputs inputs = MatchArguments(Taking({"mu['w']", "p['w']"}),
                                       {Archive("p.npz", {"w"}), Archive("mu.npz", {"w"})}, false)
                            .inputs;
  EXPECT_EQ(inputs[0].stored.file, "mu.npz");
}

TEST(Matching, AnAmbiguousNameOrOrderIsAnError) {
  EXPECT_TRUE(Says(Refusal({"p['w']"}, {Archive("a", {"w"}), Archive("b", {"w"})}),
                   {"argument 0 (p['w'], a tensor<2xf32>) is ambiguous", "'w' in a", "'w' in b"}));
  EXPECT_TRUE(Says(Refusal({"p['w']", "q['w']"}, {Archive("a", {"w"}), Npy("x.npy")}),
                   {"'w' in a is ambiguous", "p['w']", "q['w']"}));
  EXPECT_TRUE(Says(Refusal({"", ""}, {Archive("a", {"h.2.w", "h.10.w"})}), {"ambiguous"}));
}

TEST(Matching, AnotherLayersWeightNeverStandsIn) {
  const Source weights = Archive("a", {"b", "encoder.w", "h.0.v"});
  for (const char* name : {"p['decoder']['w']", "p['v']", "p['h.1.v']"})
    EXPECT_TRUE(Says(Refusal({"p['b']", name}, {weights}), {"no array", "argument 1", name}));
}

TEST(Matching, NamesGetRoundTheArgumentsThatJaxLeavesOut) {
  const Sources three = {Npy("x.npy"), Npy("y.npy"), Npy("z.npy")};
  EXPECT_THAT(Matched({"x", "z"}, three), ElementsAre("x.npy", "z.npy"));
  EXPECT_THAT(MatchArguments(Taking({"x", "z"}), three, false).notes,
              ElementsAre(HasSubstr("no argument takes y.npy")));
  EXPECT_THROW(MatchArguments(Taking({"x", "z"}, "other"), three, false), Error);
  EXPECT_TRUE(Says(Refusal({"", ""}, three), {"takes 2 arguments", "gives 3", "keep_unused"}));

  const Words torchax = {"states[0]", "states[2]", "inputs[0][0]"};
  const Words list = {"arr_0", "arr_1", "arr_2"};
  EXPECT_THAT(Matched(torchax, {Archive("states.npz", list), Npy("x.npy")}),
              ElementsAre("arr_0", "arr_2", "x.npy"));
  EXPECT_TRUE(Says(Refusal(torchax, {Archive("w.npz", list), Npy("x.npy")}), {"states.npz"}));
}

TEST(Matching, ATypeIsConvertedOnlyWhenAskedAndThenWithANote) {
  const Sources wide = {Npy("a.npy", Pair(ElementType::kF64))};
  EXPECT_TRUE(Says(Refusal({"x"}, wide), {"a.npy holds a tensor<2xf64>", "argument 0 (x)",
                                          "tensor<2xf32>", "--convert-inputs"}));
  const Match match = MatchArguments(Taking({"x"}), wide, /*convert=*/true);
  EXPECT_TRUE(match.inputs[0].type == Pair());
  EXPECT_THAT(match.notes, ElementsAre("converted from f64 to f32: a.npy"));
  EXPECT_THROW(MatchArguments(Taking({"x"}), {Npy("a.npy", Pair(ElementType::kI32))}, true), Error);
  EXPECT_TRUE(Says(Refusal({"x"}, {Npy("a.npy", {.dims = {3}})}), {"the shape differs"}));
}

TEST(Matching, PlainBytesTakeTheTypeOfANarrowArgument) {
  ir::Module module = Taking({"x"});
  module.functions[0].types[0] = Pair(ElementType::kI4);
  Source bytes = Npy("a.npy", Pair(ElementType::kU8));
  bytes.arrays[0].load = [] { return Share(Array<uint8_t>({2}, {0xf8, 0x07})); };
  EXPECT_THROW(MatchArguments(module, {bytes}, /*convert=*/false), Error);
  bytes.arrays[0].is_untyped = true;
  EXPECT_TRUE(Says(Refusal({"x"}, {bytes}), {"a.npy holds plain bytes"}));
  const SharedArray loaded = MatchArguments(module, {bytes}, /*convert=*/false).inputs[0].Load();
  EXPECT_EQ(FormatElement(*loaded, 0) + FormatElement(*loaded, 1), "-87");
}

}  // namespace
}  // namespace assay::inputs
