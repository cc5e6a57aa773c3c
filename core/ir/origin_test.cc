#include "assay/core/ir/origin.h"

#include <rapidcheck.h>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/ir/bytecode/writer.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/symbolic/specialize.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::ir {
namespace {

using Lines = std::vector<std::string>;

// "name file:1(function) file:2()"
std::string Described(const Op& op) {
  if (!op.origin) return "none";
  std::string text = op.origin->name;
  for (const SourceLine& frame : op.origin->frames)
    text += fmt::format(" {}:{}({})", frame.file, frame.line, frame.function);
  return text;
}

Lines DescribedOps(const Function& function, OpKind kind) {
  Lines lines;
  Walk(function.body, [&](const Op& op) {
    if (op.kind == kind) lines.push_back(Described(op));
  });
  return lines;
}

std::string OpAt(const std::string& location) {
  return "stablehlo.abs %x : tensor<f32> loc(" + location + ")\n";
}

std::string MainOf(const std::string& ops) {
  return "func.func @main(%x: tensor<f32>) {\n" + ops + "return\n}\n";
}

Op ReadOpAt(const std::string& location, const std::string& aliases = "") {
  return Read(MainOf(OpAt(location)) + aliases).Entry().body.ops[0];
}

TEST(Origins, LeadToTheLineOfEachCallInAnExportOfJax) {
  for (const std::string file : {"locations.mlir", "locations.mlirbc"}) {
    SCOPED_TRACE(file);
    const std::vector<ArrayType> arguments = {{ElementType::kF32, {2, 2}},
                                              {ElementType::kF32, {5, 2}}};
    const Module module =
        Specialize(Read(ReadFile(ASSAY_SOURCE_DIR "/core/ir/fuzz/" + file)), arguments);
    const Function whole = Inline(module, module.Entry());
    EXPECT_EQ(whole.parameter_names, (Lines{"params['w']", "x"}));
    const std::string top = " model.py:15(<module>)";
    EXPECT_EQ(DescribedOps(whole, OpKind::kDotGeneral),
              Lines{"jit(model)/encoder/dot_general model.py:7(layer) model.py:10(model)" + top});
    EXPECT_EQ(DescribedOps(whole, OpKind::kSelect),
              (Lines{"jit(model)/jit(_where)/select_n model.py:8(layer) model.py:10(model)" + top,
                     "jit(model)/jit(_where)/select_n model.py:11(model)" + top}));
    EXPECT_EQ(
        DescribedOps(whole, OpKind::kMaximum),
        Lines{"jit(model)/jit(squash)/jit(relu)/max model.py:4(squash) model.py:12(model)" + top});
  }
}

TEST(Origins, DoNotLeadThroughTheCallThatWasTracedFirst) {
  const Module module = Read(R"mlir(
    func.func @main(%x: tensor<f32>) {
      call @f(%x) : (tensor<f32>) -> () loc("jit(m)/a"(callsite("m.py":10:1 at "m.py":99:1)))
      call @f(%x) : (tensor<f32>) -> () loc("jit(m)/b"(callsite("m.py":20:1 at "m.py":99:1)))
      return
    }
    func.func private @f(%x: tensor<f32>) {
      stablehlo.abs %x : tensor<f32>
          loc("jit(m)/a/abs"(callsite("f.py":3:1 at callsite("m.py":10:1 at "m.py":99:1))))
      stablehlo.abs %x : tensor<f32>
      return
    })mlir");
  EXPECT_EQ(DescribedOps(Inline(module, module.Entry()), OpKind::kAbs),
            (Lines{"jit(m)/a/abs f.py:3() m.py:10() m.py:99()", "jit(m)/a m.py:10() m.py:99()",
                   "jit(m)/b/abs f.py:3() m.py:20() m.py:99()", "jit(m)/b m.py:20() m.py:99()"}));
}

TEST(Origins, ComeFromEachKindOfLocation) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("a.py":3:4)", " a.py:3()"},
      {R"("a.py":3)", " a.py:3()"},
      {R"("a.py":3:4 to 5:6)", " a.py:3()"},
      {R"("add"("a.py":3:4 to :9))", "add a.py:3()"},
      {R"("add:"("net/add"("f"("a.py":3:4))))", "net/add a.py:3(f)"},
      {R"(callsite("max" at "net/relu"("f"("a.py":3:4))))", "net/relu/max a.py:3(f)"},
      {R"(fused<"why">[unknown, "a.py":1:1, "b.py":2:2, "first", "second"])", "first a.py:1()"},
      {R"("caf\C3\A9")", "caf\xc3\xa9"},
      {"unknown", "none"},
      {R"("model.mlir":3:4)", "none"},
      {"#undefined", "none"},
      {"#acme.place<1>", "none"},
      {R"("bad \q escape")", "none"},
      {"", "none"}};
  for (const auto& [location, expected] : cases)
    EXPECT_EQ(Described(ReadOpAt(location)), expected) << location;
}

TEST(Origins, AreSharedByOpsWithOneLocation) {
  const Module module =
      Read("#a = loc(\"add\")\n" + MainOf(OpAt("#a") + OpAt("#b")) + "#b = loc(#a)");
  const std::vector<Op>& ops = module.Entry().body.ops;
  EXPECT_EQ(Described(ops[0]), "add");
  EXPECT_EQ(ops[0].origin, ops[1].origin);
}

TEST(Origins, NameParameters) {
  const auto names = [](const std::string& parameters) {
    return Read("func.func @main(" + parameters + ") { return }\n#w = loc(\"w\")")
        .Entry()
        .parameter_names;
  };
  EXPECT_EQ(
      names(R"(%a: tensor<f32> loc(#w), %b: tensor<f32>, %c: tensor<f32> {jax.arg_info = "c"})"),
      (Lines{"w", "", "c"}));
  EXPECT_EQ(names("%a: tensor<f32> loc(unknown)"), Lines{});
}

TEST(Origins, AreNotMadeOfThePlacesThatOurBytecodeGives) {
  for (const char* const source : {"", "dir/f.mlir"}) {
    const Module module = Read(WriteBytecode(Read(MainOf(OpAt("unknown")), source)));
    EXPECT_EQ(module.Entry().body.ops[0].location.line, 2);
    EXPECT_EQ(Described(module.Entry().body.ops[0]), "none");
  }
}

TEST(Origins, AreBoundedWhateverTheLocations) {
  EXPECT_EQ(Described(ReadOpAt("#a", "#a = loc(#b)\n#b = loc(#a)")), "none");
  EXPECT_EQ(ReadOpAt("#a", R"(#a = loc(callsite("a.py":1:1 at #a)))").origin->frames.size(),
            kMaxFrames);
  EXPECT_LE(ReadOpAt("#a", R"(#a = loc("a long name"(#a)))").origin->name.size(), kMaxOriginText);

  std::string deep;
  for (int i = 1; i <= 50'000; ++i) deep += fmt::format("callsite(\"a.py\":{}:1 at ", i);
  const Op op = ReadOpAt(deep + "unknown" + std::string(50'000, ')'));
  ASSERT_EQ(op.origin->frames.size(), kMaxFrames);
  EXPECT_EQ(op.origin->frames[0].line, 1);

  // Each of these would take 64 KiB.
  std::string doubling = "#d0 = loc(\"" + std::string(5000, 'a') + "\":1:1)\n";
  for (int i = 1; i < 60; ++i)
    doubling += fmt::format("#d{} = loc(callsite(#d{} at #d{}))\n", i, i - 1, i - 1);
  std::string ops;
  for (int i = 0; i < 5000; ++i) ops += OpAt(fmt::format("\"{}\"(#d59)", i));
  const Module module = Read(MainOf(ops) + doubling);
  size_t bytes = 0;
  for (const Op& each : module.Entry().body.ops) bytes += each.origin ? BytesOf(*each.origin) : 0;
  EXPECT_GT(bytes, 0);
  EXPECT_LT(bytes, 80 << 20);
}

// Writes frames as call sites that nest in any way, with any part behind an alias.
class StackWriter {
 public:
  std::string Write(std::span<const SourceLine> frames) {
    if (frames.size() > 1) {
      const size_t split = *rc::gen::inRange<size_t>(1, frames.size());
      const std::string callee = Write(frames.first(split));
      const std::string caller = Write(frames.subspan(split));
      return MaybeAlias("callsite(" + callee + " at " + caller + ")");
    }
    std::string place = MaybeAlias(
        fmt::format("\"{}\":{}{}", frames[0].file, frames[0].line,
                    *rc::gen::element<std::string>("", ":0", ":4 to :9", ":4 to 700:2")));
    if (frames[0].function.empty()) return place;
    return MaybeAlias("\"" + frames[0].function + "\"(" + place + ")");
  }

  std::string before;
  std::string after;

 private:
  std::string MaybeAlias(const std::string& location) {
    if (*rc::gen::arbitrary<bool>()) return location;
    std::string alias = fmt::format("#loc{}", aliases_++);
    (*rc::gen::arbitrary<bool>() ? before : after) += alias + " = loc(" + location + ")\n";
    return alias;
  }

  int aliases_ = 0;
};

TEST(Origins, AreTheSameHoweverAStackIsWritten) {
  EXPECT_TRUE(rc::check([] {
    Origin origin{"jit(f)/add"};
    for (int count = *rc::gen::inRange<int>(1, kMaxFrames + 1); count > 0; --count) {
      origin.frames.push_back({*rc::gen::element<std::string>("a.py", "/b (1)//c.py", "<stdin>"),
                               *rc::gen::inRange(0, 100'000),
                               *rc::gen::element<std::string>("", "f", "g.<locals>.<lambda>")});
    }
    StackWriter writer;
    const std::string location = "\"" + origin.name + "\"(" + writer.Write(origin.frames) + ")";
    const Module module = Read(writer.before + MainOf(OpAt(location)) + writer.after);
    RC_ASSERT(Described(module.Entry().body.ops[0]) ==
              Described({.origin = std::make_shared<Origin>(origin)}));
  }));
}

TEST(Origins, NeverMakeAProgramUnreadable) {
  EXPECT_TRUE(rc::check([] {
    const auto word = rc::gen::element<std::string>(
        "callsite", "fused", "at", "to", "unknown", "#a", "#b", "\"x\"", ":", ",", "1", "-2",
        "99999999999999999999", "(#a)", "(#a at #b)", "[#a, #b]", "<1>", "()");
    const auto soup = [&] {
      std::string text;
      for (int count = *rc::gen::inRange(0, 6); count > 0; --count) text += *word + " ";
      return text;
    };
    const std::string aliases = "#a = loc(" + soup() + ")\n#b = loc(" + soup() + ")";
    RC_ASSERT(ReadOpAt(soup(), aliases).kind == OpKind::kAbs);
  }));
}

TEST(UsersLines, AreThoseOutsideLibraries) {
  Origin origin;
  EXPECT_TRUE(UsersLines(origin).empty());
  origin.frames = {{"/venv/lib/site-packages/einops/einops.py", 1},
                   {"C:\\src\\flax\\linen\\linear.py", 2},
                   {"jax/_src/nn/functions.py", 3}};
  EXPECT_EQ(UsersLines(origin), std::vector{origin.frames[0]});
  origin.frames.push_back({"/home/ada/torch/model.py", 4});
  origin.frames.push_back({"train.py", 5});
  EXPECT_EQ(UsersLines(origin), (std::vector{origin.frames[3], origin.frames[4]}));
}

}  // namespace
}  // namespace assay::ir
