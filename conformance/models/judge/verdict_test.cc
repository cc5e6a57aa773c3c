#include "assay/conformance/models/judge/verdict.h"

#include <rapidcheck.h>

#include <cmath>

#include "assay/conformance/programs/generate/inputs.h"
#include "assay/conformance/programs/judge/judges.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/elements.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/testing/support.h"

namespace assay::models {
namespace {

using enum ElementType;
using ir::OpKind;
using reference::Read;

// One op, and the oracle's result for it.
struct OneOp {
  OneOp(const programs::Arrays& inputs, const ir::RegionBody& body)
      : model(Model::Of({programs::Trace(inputs, body), inputs})),
        right(reference::Evaluate(model.module, inputs)[0]) {}

  Verdict Judge(const HostArray& result) const {
    static const Profile kProfile = Profile::Load("standard");
    return JudgeOp({model, model.inputs, {Share(result)}}, kProfile);
  }

  void AskFor(const std::string& precision) {
    const ir::Attribute each = ir::Attribute::Enum("precision", precision);
    model.module.functions[0].body.ops.back().attributes.Set("precision_config",
                                                             ir::Attribute::List({each, each}));
  }

  Model model;
  HostArray right;
};

HostArray Changed(HostArray array, const std::function<reference::Wide(reference::Wide)>& change) {
  for (int64_t i = 0; i < array.size(); ++i)
    reference::Write(array, i, change(Read(array, i).real()));
  return array;
}

OneOp ProductOf(const HostArray& lhs, const HostArray& rhs) {
  return {{lhs, rhs}, [](const ir::Values& x) { return ir::Values{MatrixProduct(x[0], x[1])}; }};
}

TEST(JudgeOp, FindsAnyOneWrongElementOfAProductThatItDoesNotWorkOut) {
  programs::Inputs random(1);
  const OneOp product = ProductOf(random.Uniform({kF32, {300, 100}}, -1, 1),
                                  random.Uniform({kF32, {100, 500}}, -1, 1));
  EXPECT_TRUE(product.Judge(product.right).misses.empty());
  for (int trial = 0; trial < 5; ++trial) {
    const int64_t element = random.Integer(0, product.right.size() - 1);
    HostArray wrong = product.right;
    reference::Write(wrong, element, Read(wrong, element) + 1e-3);
    const Verdict verdict = product.Judge(wrong);
    ASSERT_EQ(verdict.misses.size(), 1);
    EXPECT_EQ(verdict.misses[0].place.element, element);
    EXPECT_TRUE(testing_support::Says(verdict.misses[0].headline, {"that were worked out"}));
  }
}

TEST(JudgeOp, HoldsAProductToThePrecisionThatItAsksFor) {
  programs::Inputs random(2);
  const HostArray lhs = random.Uniform({kF32, {8, 1536}}, -1, 1);
  const HostArray rhs = random.Uniform({kF32, {1536, 40}}, -1, 1);
  const auto keeping = [&](int bits) {
    const auto cut = [&](reference::Wide x) { return reference::RoundToFormat(x, 8, bits); };
    return ProductOf(Changed(lhs, cut), Changed(rhs, cut)).right;
  };
  const HostArray in_tf32 = keeping(10);
  const HostArray in_bf16 = keeping(7);
  OneOp product = ProductOf(lhs, rhs);
  EXPECT_EQ(product.Judge(product.right).factors, Factors::kWhole);
  EXPECT_FALSE(product.Judge(in_tf32).misses.empty());

  product.AskFor("HIGH");
  EXPECT_TRUE(product.Judge(in_tf32).misses.empty());
  EXPECT_EQ(product.Judge(in_tf32).factors, Factors::kTf32);
  EXPECT_FALSE(product.Judge(in_bf16).misses.empty());

  product.AskFor("DEFAULT");
  EXPECT_TRUE(product.Judge(in_bf16).misses.empty());
  EXPECT_EQ(product.Judge(in_bf16).factors, Factors::kBf16);
  const auto one_percent_more = [](reference::Wide x) { return x * 1.01; };
  EXPECT_FALSE(product.Judge(Changed(product.right, one_percent_more)).misses.empty());
}

// Each row's sum, kept in the terms' type in some lanes that are added at the end.
HostArray SumsInLanes(const HostArray& terms, const Dims& order, size_t lane_count) {
  HostArray totals({terms.element(), {terms.dims()[0]}});
  for (int64_t row = 0; row < totals.size(); ++row) {
    std::vector<reference::Scalar> lanes(lane_count);
    for (size_t i = 0; i < order.size(); ++i) {
      reference::Scalar& lane = lanes[i % lane_count];
      lane =
          reference::Round(terms.element(), lane + Read(terms, row * terms.dims()[1] + order[i]));
    }
    for (const reference::Scalar lane : lanes)
      reference::Write(totals, row, Read(totals, row) + lane);
  }
  return totals;
}

TEST(JudgeOp, AllowsSumsInAnyOrderAndInTheirOwnType) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    programs::Inputs random(seed);
    const ElementType type = random.Pick({kF32, kBF16, kF16, kF64});
    const Dims dims = {random.Pick({1, 3, 40}), random.Pick({3, 100, 3000})};
    const HostArray terms = random.Uniform({type, dims}, random.Pick({-1.0, 0.0, 0.999}), 1);
    const OneOp sum({terms, HostArray({type, {}})}, [](const ir::Values& x) {
      return Reduce({x[0]}, {x[1]}, {1}, ir::Combiner(OpKind::kAdd));
    });
    const Dims order =
        random.Chance(0.5) ? ir::Range(dims[1]) : random.Shuffled(ir::Range(dims[1]));
    RC_ASSERT(sum.Judge(SumsInLanes(terms, order, random.Pick({1, 2, 8, 64}))).misses.empty());
  }));
}

TEST(JudgeOp, DoesNotTakeAScaledProductForOneWithNarrowSums) {
  programs::Inputs random(3);
  for (const auto& [terms, scale] : {std::pair(1024, 1.1), {4096, 1.3}, {14336, 0.5}}) {
    const OneOp product = ProductOf(random.Uniform({kBF16, {8, terms}}, -1, 1),
                                    random.Uniform({kBF16, {terms, 16}}, -1, 1));
    const HostArray scaled = Changed(product.right, [&](reference::Wide x) { return x * scale; });
    EXPECT_FALSE(product.Judge(scaled).misses.empty()) << terms;
  }
}

// Whatever the screen clears, the oracle's judge would too.
TEST(JudgeOp, BlamesTheElementsThatTheSuiteWould) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    using enum OpKind;
    programs::Inputs random(seed);
    const ElementType type = random.Pick({kF32, kBF16, kF16, kF64, kI32, kU8, kI64});
    const OpKind kind = IsFloat(type)
                            ? random.Pick({kAdd, kMultiply, kDivide, kMaximum, kTanh, kErfc, kLog})
                            : random.Pick({kAdd, kMultiply, kMinimum, kXor, kShiftLeft});
    programs::Arrays inputs;
    for (int i = 0; i < Info(kind).operands; ++i) inputs.push_back(random.Mixed({type, {8}}));
    const auto body = [&](const ir::Values& x) { return ir::Values{Apply(kind, x)}; };
    const OneOp op(inputs, body);
    RC_ASSERT(op.Judge(op.right).misses.empty());

    const int64_t element = random.Integer(0, 7);
    RC_PRE(Read(op.right, element) != reference::Scalar());
    programs::Arrays results = {op.right};
    SetPartBits(results[0], element, PartBits(op.right, element) + random.Pick({1, 2, 8, 9, 20}));
    const bool is_wrong = programs::ElementwiseProblem(inputs, body)
                              .Assess(results)
                              ->MissUnder(Profile::Load("standard"))
                              .has_value();
    RC_ASSERT(op.Judge(results[0]).misses.empty() != is_wrong);
  }));
}

TEST(JudgeOp, LeavesOpenWhatANanBecomesInAFormatWithoutOne) {
  const auto allows = [](int fraction_bits, float result) {
    const OneOp op({Array<float>({1}, {NAN})}, [&](const ir::Values& x) {
      return x[0].builder->Emit(OpKind::kReducePrecision, x,
                                {{"exponent_bits", ir::Attribute::Integer(5)},
                                 {"mantissa_bits", ir::Attribute::Integer(fraction_bits)}});
    });
    return op.Judge(Array<float>({1}, {result})).misses.empty();
  };
  EXPECT_TRUE(allows(0, NAN));
  EXPECT_TRUE(allows(0, INFINITY));
  EXPECT_FALSE(allows(1, INFINITY));
}

TEST(JudgeOp, AllowsASolveTheErrorOfItsCondition) {
  const auto solve = [](float corner) {
    const programs::Arrays inputs = {Array<float>({2, 2}, {1, 0, 1, corner}),
                                     Array<float>({2, 1}, {0.3F, 0.3F + corner})};
    return OneOp(inputs, [](const ir::Values& x) {
      const ir::Attribute yes = ir::Attribute::Bool(true);
      return x[0].builder->Emit(
          OpKind::kTriangularSolve, x,
          {{"left_side", yes},
           {"lower", yes},
           {"unit_diagonal", ir::Attribute::Bool(false)},
           {"transpose_a", ir::Attribute::Enum("transpose", "NO_TRANSPOSE")}});
    });
  };
  const auto off = [](reference::Wide x) { return x * 1.001; };
  EXPECT_FALSE(solve(1).Judge(Changed(solve(1).right, off)).misses.empty());
  EXPECT_TRUE(solve(1e-5F).Judge(Changed(solve(1e-5F).right, off)).misses.empty());
}

}  // namespace
}  // namespace assay::models
