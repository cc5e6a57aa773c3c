// The method, on a machine that is the oracle with a change.
#include "assay/conformance/models/compare.h"

#include <rapidcheck.h>

#include "assay/conformance/models/parts.h"
#include "assay/conformance/programs/generate/generate.h"
#include "assay/conformance/programs/splice.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::models {
namespace {

using enum ElementType;
using ir::OpKind;
using testing_support::Says;

class ChangedOracle final : public Machine {
 public:
  explicit ChangedOracle(std::function<void(Model&)> change = [](Model& /*model*/) {})
      : change_(std::move(change)) {}

  Execution Execute(std::string_view code, const SharedArrays& inputs, Manner /*manner*/) override {
    ++runs;
    Model model = Prepared(ir::Read(code), inputs);
    const ir::Types types = model.main().TypesOf(model.main().body.results);
    change_(model);
    Execution execution;
    for (const SharedArray& result : reference::EvaluateShared(model.module, model.inputs)) {
      const ArrayType& type = types[execution.results.size()].array;
      execution.results.push_back(type == result->type() ? result
                                                         : Share(Converted(*result, type.element)));
    }
    return execution;
  }
  void Restart() override {}

  int64_t runs = 0;

 private:
  std::function<void(Model&)> change_;
};

Judgement Judge(Machine& machine, const programs::Problem& problem) {
  static const Profile kProfile = Profile::Load("standard");
  Inspector inspector(machine, kProfile, 0);
  return Compare(machine, inspector, kProfile, ir::Print(problem.module),
                 Prepared(problem.module, Model::Of(problem).inputs), {std::chrono::minutes(5)});
}

programs::Problem ProblemOf(const std::vector<ArrayType>& types, const ir::RegionBody& body) {
  programs::Inputs random(1);
  programs::Arrays inputs;
  inputs.reserve(types.size());
  for (const ArrayType& type : types) inputs.push_back(random.Uniform(type, -1, 1));
  return {programs::Trace(inputs, body), inputs};
}

std::vector<std::string> NamesOf(const Judgement& judgement) {
  std::vector<std::string> names;
  names.reserve(judgement.causes.size());
  for (const Cause& cause : judgement.causes) names.push_back(cause.Name());
  return names;
}

// Each layer has a product, a sine that is squared, and a comparison that rounding can decide.
programs::Problem Layers(int count, ElementType type) {
  return ProblemOf({{type, {6, 16}}, {type, {16, 16}}}, [=](const ir::Values& in) {
    ir::Value x = in[0];
    for (int layer = 0; layer < count; ++layer) {
      const ir::Value y = MatrixProduct(x, in[1]) * Like(x, 0.4);
      const ir::Value wave = Apply(OpKind::kSine, y);
      x = Select(Compare(y, "GT", Like(y, 0)), wave * wave, y) + x * Like(x, 0.5);
    }
    return ir::Values{x};
  });
}

// A sine becomes a cosine, if a product of the same program takes it.
void SpoilFusedSines(Model& model) {
  std::vector<ir::Op>& ops = model.module.functions[0].body.ops;
  for (ir::Op& op : ops) {
    const auto squares_it = [&](const ir::Op& user) {
      return user.kind == OpKind::kMultiply && user.operands[0] == op.results[0];
    };
    if (op.kind == OpKind::kSine && std::ranges::any_of(ops, squares_it)) op.kind = OpKind::kCosine;
  }
}

void KeepMoreBits(Model& model) { model = Widened(model); }

TEST(CompareModels, BlamesNothingInAGeneratedProgramThatTheOracleRuns) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    programs::Inputs random(seed);
    ChangedOracle machine;
    const Judgement judgement = Judge(machine, Generate(random, {.may_be_huge = false}).problem);
    RC_ASSERT(NamesOf(judgement).empty());
  }));
}

TEST(CompareModels, GetsTheWholeProgramsResultsFromItsParts) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    programs::Inputs random(seed);
    const programs::Candidate drawn = Generate(random, {.may_be_huge = false});
    const Model model = Inlined(Prepared(drawn.problem.module, Model::Of(drawn.problem).inputs));
    ChangedOracle machine;
    const Profile profile = Profile::Load("standard");
    Walker walker(machine, profile);
    programs::Arrays results;
    for (const Value& value : walker.Walk(model, Walker::kUnjudged))
      results.push_back(*value.plain);
    RC_ASSERT(!drawn.expected.FindMiss(results));

    std::vector<size_t> some;
    for (size_t place = 0; place < model.ops().size(); ++place) {
      if (random.Chance(0.5)) some.push_back(place);
    }
    const Part part = Cutter(model).Cut(some);
    const SharedArrays cut =
        reference::EvaluateShared(part.module, walker.ValuesOf(model, part.inputs));
    const SharedArrays uncut = walker.ValuesOf(model, part.outputs);
    for (size_t i = 0; i < cut.size(); ++i) RC_ASSERT(*cut[i] == *uncut[i]);
  }));
}

TEST(CompareModels, AllowsMoreBitsBetweenOps) {
  ChangedOracle machine(KeepMoreBits);
  for (const ElementType type : {kF32, kBF16, kF16})
    EXPECT_EQ(NamesOf(Judge(machine, Layers(12, type))), std::vector<std::string>()) << Name(type);
}

TEST(CompareModels, AllowsMoreBitsWhereTheyChangeEverything) {
  ChangedOracle machine(KeepMoreBits);
  // Op by op, the squares underflow to zero.
  const Judgement judgement = Judge(machine, ProblemOf({{kF16, {8}}}, [](const ir::Values& x) {
                                      const ir::Value small = x[0] * Like(x[0], 1e-4);
                                      return ir::Values{Apply(OpKind::kSqrt, small * small)};
                                    }));
  EXPECT_TRUE(judgement.causes.empty());
  EXPECT_TRUE(Says(judgement.notes.back() + judgement.notes[2], {"in a way that a backend may"}));
}

TEST(CompareModels, NarrowsAFusionOnceHoweverManyLayersHaveIt) {
  for (const ElementType type : {kF32, kBF16}) {
    ChangedOracle machine(SpoilFusedSines);
    EXPECT_EQ(NamesOf(Judge(machine, Layers(20, type))),
              std::vector{"sine+multiply/" + std::string(Name(type))});
  }
}

// Beyond such an op, the shadows of the whole model allow anything.
TEST(CompareModels, FindsAFusionBehindAnOpenValueOrAChoice) {
  const auto squared_sine = [](ir::Value x) {
    const ir::Value wave = Apply(OpKind::kSine, x);
    return ir::Values{wave * wave};
  };
  const auto hashing = [&](const ir::Values& x) {
    const ir::Value whole = Convert(x[0] * Like(x[0], 1e9), kI32);
    return squared_sine(Convert(whole * whole, kF32) * Like(x[0], 1e-9));
  };
  const auto choosing = [&](const ir::Values& x) {
    const ir::Value level = Convert(x[0] * x[0] * Like(x[0], 100), kI32);
    return squared_sine(Convert(level, kBF16));
  };
  ChangedOracle machine(SpoilFusedSines);
  EXPECT_EQ(NamesOf(Judge(machine, ProblemOf({{kF32, {200}}}, hashing))),
            std::vector<std::string>{"sine+multiply/f32"});
  EXPECT_EQ(NamesOf(Judge(machine, ProblemOf({{kBF16, {200}}}, choosing))),
            std::vector<std::string>{"sine+multiply/bf16"});
}

TEST(CompareModels, GivesACustomCallTheFunctionsThatItNames) {
  const ir::Module module = ir::Read(R"mlir(
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.custom_call @acme(%x) {called_computations = [@same]} : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @same(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> })mlir");
  const Model model = Inlined(Prepared(module, {Share(Array<float>::Scalar(1))}));
  EXPECT_NE(Cutter(model).Cut(std::vector<size_t>{0}).module.Find("same"), nullptr);
}

TEST(CompareModels, RunsAsManyProgramsForEachLayer) {
  for (const ElementType between : {kBF16, kI32}) {  // An integer is a horizon in each layer.
    const auto runs = [&](int layers) {
      ChangedOracle machine;
      Judge(machine, ProblemOf({{kBF16, {6, 16}}, {kBF16, {16, 16}}}, [&](const ir::Values& in) {
              ir::Value x = in[0];
              for (int layer = 0; layer < layers; ++layer) {
                const ir::Value levels = Convert(MatrixProduct(x, in[1]) * Like(x, 20), between);
                x = Convert(levels, kBF16) * Like(x, 0.005) + in[0];
              }
              return ir::Values{x};
            }));
      return static_cast<double>(machine.runs);
    };
    EXPECT_NEAR(runs(64) / runs(16), 4, 0.4) << Name(between);
  }
}

TEST(CompareModels, SaysWhatItLeavesOfALongLoop) {
  ChangedOracle machine;
  const programs::Arrays inputs = {Array<int32_t>::Scalar(kMostOpsInALoop)};
  const auto count = [](const ir::Values& x) {
    return Repeat(x[0], {x[0]}, [](ir::Value /*step*/, const ir::Values& state) { return state; });
  };
  const Judgement judgement = Judge(machine, {programs::Trace(inputs, count), inputs});
  EXPECT_TRUE(judgement.causes.empty());
  ASSERT_EQ(judgement.gaps.size(), 1);
  EXPECT_TRUE(Says(judgement.gaps[0], {"while", "too long to follow"}));
}

}  // namespace
}  // namespace assay::models
