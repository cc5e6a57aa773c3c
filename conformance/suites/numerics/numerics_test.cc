// The judges, the shrinker and the sweeps' tally, on results that the tests make up.
#include <bit>
#include <cmath>
#include <set>

#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/sweep/sweep.h"
#include "assay/conformance/suites/numerics/sweep/tally.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/passes/cost.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/testing/support.h"

namespace assay::suite {
namespace {

using enum ElementType;
using ir::OpKind;
using ir::Values;

enum ProfilePlace : size_t { kOwn, kStrict, kStandard, kRelaxed };

const std::vector<Profile>& Profiles() {
  static const std::vector<Profile> kProfiles = Profile::Load("standard").WithShipped();
  return kProfiles;
}

// An op that cost nothing would run inline at any size, and make its backend synchronous.
TEST(Table, HasNoOpThatCostsNothing) {
  std::set<std::string> names;
  for (const ProblemRow& row : ProblemTable()) {
    if (!names.insert(row.name).second) continue;
    Inputs inputs(0);
    for (const Problem& problem : row.make(inputs)) {
      const ir::Function whole = ir::Inline(problem.module, problem.main());
      for (const ir::Op& op : whole.body.ops) {
        if (op.kind >= OpKind::kAfterAll) continue;  // Control and structure.
        ir::Function alone = whole;
        alone.body.ops = {op};
        const ir::Cost cost = ir::EstimateCost(alone);
        EXPECT_EQ(cost.unknowns, 0) << op.name();
        EXPECT_GE(cost.bytes, whole.ArrayOf(op.results.back()).bytes()) << op.name();
        const bool moves = (op.kind >= OpKind::kBitcastConvert &&
                            op.kind < OpKind::kBatchNormGrad && op.kind != OpKind::kDynamicConv) ||
                           (op.kind >= OpKind::kAllGather && op.regions.empty());
        const bool empty = std::ranges::any_of(
            op.operands, [&](ir::ValueId x) { return whole.ArrayOf(x).size() == 0; });
        EXPECT_TRUE(moves || empty || cost.flops + cost.transcendentals > 0) << op.name();
      }
    }
  }
}

TEST(Table, HasEveryOp) {
  // The first three mean only what a backend says; the others have cases of their own.
  std::set<OpKind> seen = {OpKind::kInfeed, OpKind::kOutfeed, OpKind::kReshard, OpKind::kRng,
                           OpKind::kRngBitGenerator};
  std::set<std::string> names;
  for (const ProblemRow& row : ProblemTable()) {
    if (!names.insert(row.name).second) continue;
    Inputs inputs(0);
    for (const Problem& problem : row.make(inputs))
      ir::Walk(problem.main().body, [&](const ir::Op& op) { seen.insert(op.kind); });
  }
  for (const ir::OpInfo& op : ir::KnownOps()) EXPECT_TRUE(seen.contains(op.kind)) << op.name;
}

bool Accepts(OpKind op, float input, float result, ProfilePlace profile) {
  const Problem problem = ElementwiseProblem({Array<float>::Scalar(input)},
                                             [&](const Values& x) { return Values{Apply(op, x)}; });
  const Arrays results = {Array<float>::Scalar(result)};
  return !problem.Assess(results)->MissUnder(Profiles()[profile]);
}

TEST(ElementwiseJudge, MeasuresFromTheExactValueAndAllowsOnlyStatedFlushing) {
  EXPECT_TRUE(Accepts(OpKind::kSqrt, 4, 2 + 0x3p-22F, kStandard));
  EXPECT_FALSE(Accepts(OpKind::kSqrt, 4, 2 + 0x4p-22F, kStandard));
  EXPECT_FALSE(Accepts(OpKind::kTanh, 50, NAN, kRelaxed));
  EXPECT_FALSE(Accepts(OpKind::kTanh, -0.0F, 0, kStandard));
  EXPECT_FALSE(Accepts(OpKind::kExponential, 80, INFINITY, kStandard));
  EXPECT_FALSE(Accepts(OpKind::kExponential, -90, 0, kStrict));
  EXPECT_TRUE(Accepts(OpKind::kExponential, -90, 0, kStandard));
  EXPECT_FALSE(Accepts(OpKind::kExponential, -80, 0, kStandard));
  EXPECT_TRUE(Accepts(OpKind::kLog, 1e-40F, -INFINITY, kStandard));
  // tanh(50) is just under 1, where an ULP is half that above.
  EXPECT_TRUE(Accepts(OpKind::kTanh, 50, 1 - 0x1p-24F, kStrict));
  EXPECT_FALSE(Accepts(OpKind::kTanh, 50, 1 + 0x1p-23F, kStrict));
}

TEST(SummationJudge, FailsOperandsCutToTf32UnderEveryProfile) {
  Inputs inputs(1);
  const Problem problem = SummationProblem(
      {inputs.Uniform({kF32, {2, 16}}, -1, 1), inputs.Uniform({kF32, {16, 24}}, -1, 1)},
      [](const Values& x) { return Values{MatrixProduct(x[0], x[1])}; });
  Arrays cut = problem.inputs;
  for (HostArray& array : cut) {
    for (int64_t i = 0; i < array.size(); ++i)
      reference::Write(array, i, reference::RoundToFormat(reference::Read(array, i).real(), 8, 10));
  }
  const Arrays right = reference::Evaluate(problem.module, problem.inputs);
  const Arrays wrong = reference::Evaluate(problem.module, cut);
  for (const Profile& profile : Profiles()) {
    EXPECT_FALSE(problem.Assess(right)->MissUnder(profile));
    EXPECT_TRUE(problem.Assess(wrong)->MissUnder(profile));
  }
}

float Stepped(float x, int32_t steps) {
  return std::bit_cast<float>(std::bit_cast<int32_t>(x) + steps);
}

// A block of inputs from `first` on, whose results are correctly rounded.
SweepBatch Block(OpKind op, float first) {
  auto inputs = Array<float>::Zeros({Estimates::kSize});
  for (int32_t i = 0; i < Estimates::kSize; ++i) inputs[i] = Stepped(first, i);
  const Arrays operands = {inputs};
  return {0, Estimates::kSize, operands,
          reference::Evaluate(
              Trace(operands, [&](const Values& x) { return Values{Apply(op, x)}; }), operands)[0]};
}

std::string Summary(Tally tally) {
  tally.Finish();
  std::string text = std::to_string(tally.distrusted()) + " distrusted\n";
  for (const Tally::Misses& each : tally.misses())
    text +=
        std::to_string(each.profile) + " " + each.miss.requirement + " " + each.miss.Text() + "\n";
  return text;
}

TEST(Screen, FindsWhatTheReferenceAloneFinds) {
  const std::vector<float (*)(float)> faults = {[](float y) { return y; },
                                                [](float y) { return Stepped(y, 2); },
                                                [](float y) { return Stepped(y, 9); },
                                                [](float y) { return -y; },
                                                [](float) { return 0.0F; },
                                                [](float) { return NAN; },
                                                [](float) { return INFINITY; }};
  Inputs random(1);
  for (const ir::OpInfo& op : ir::KnownOps()) {
    if (!Screen::Covers(op.kind)) continue;
    for (const float first :
         {0.0F, -0x1p-130F, 0x1p-30F, -0.75F, 1.0F, 88.0F, -96.0F, 1024.0F, -0x1p100F, INFINITY}) {
      SweepBatch batch = Block(op.kind, first);
      const int64_t place = random.Integer(0, 3) * 341;
      const int64_t fault = random.Integer(0, std::ssize(faults) - 1);
      Array<float> results(batch.results);
      results[place] = faults[fault](results[place]);
      batch.results = results;
      Tally plain(op.kind, kF32, Profiles());
      Tally screened = plain;
      plain.Measure(batch);
      screened.MeasureThrough(Screen(op.kind), batch);
      ASSERT_EQ(Summary(screened), Summary(plain))
          << op.name << " from " << first << ", fault " << fault << " at " << place;
    }
  }
}

// Without one, a sweep takes half an hour and not half a minute.
TEST(Screen, CoversEverySweepOfAllF32) {
  std::set<std::string> unscreened;
  for (const Case& each : ListCases(Level::kFull)) {
    if (each.id.ends_with("/exhaustive/f32")) unscreened.insert(each.id);
  }
  ASSERT_FALSE(unscreened.empty());
  for (const ir::OpInfo& op : ir::KnownOps()) {
    if (Screen::Covers(op.kind)) unscreened.erase(SweepCase({op.kind, kF32}).id);
  }
  EXPECT_EQ(unscreened, std::set<std::string>());
}

TEST(Screen, LeavesACloseCallToMpfr) {
  // tanh(x) is under x by far less than f64 can show, so the float above x is over 1 ULP away.
  for (const int steps : {-1, 1}) {
    SweepBatch batch = Block(OpKind::kTanh, 0x1.8p-29F);
    reference::Write(batch.results, 5, Stepped(0x1.8p-29F, 5 + steps));
    Tally tally(OpKind::kTanh, kF32, Profiles());
    tally.MeasureThrough(Screen(OpKind::kTanh), batch);
    EXPECT_EQ(tally.misses().size(), steps == 1 ? 1 : 0);
  }
}

TEST(Screen, IsNotTrustedIfItFailsItsAudit) {
  Tally tally(OpKind::kSine, kF32, Profiles());
  tally.MeasureThrough(Screen(OpKind::kCosine), Block(OpKind::kSine, 2));
  EXPECT_EQ(Summary(tally), "1 distrusted\n");
}

}  // namespace
}  // namespace assay::suite
