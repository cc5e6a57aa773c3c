// The work and the memory that plans take, on each kind of target. Their results are checked on the
// backends.
#include <gtest/gtest.h>

#include <algorithm>

#include "assay/core/ir/build_ops.h"
#include "assay/plugins/compiler/compile.h"
#include "assay/plugins/compiler/footprint.h"

namespace assay::compiler {
namespace {

using enum ElementType;
using ir::OpKind;
using ir::Value;
using ir::Values;

template <typename Kind>
Target Taking() {
  return {.has_library_call = [](const LibraryCall& call) {
    return std::holds_alternative<Kind>(call);
  }};
}

const Target kManyThreads{.group_size = 256};

std::vector<Target> EveryKindOfTarget() {
  return {Target(), kManyThreads, Taking<MatrixProduct>(), Taking<StridedProduct>()};
}

Plan PlanOf(const std::vector<ArrayType>& types, const std::function<Values(const Values&)>& body,
            const Target& target) {
  ir::Builder builder;
  Values parameters;
  for (const ArrayType& type : types) parameters.push_back(builder.Parameter(type));
  return Compile(builder.Finish(body(parameters)), target);
}

size_t PeakOf(const Plan& plan) { return PeakAllocation(plan, /*unshares_results=*/false); }

double WorkOf(const Plan& plan) {
  double work = 0;
  for (const Kernel& kernel : plan.kernels) work += kernel.cost();
  return work;
}

Value SumOfWindows(Value x, const ir::Window& window, double initial) {
  ir::Attributes attributes;
  window.AddTo(attributes, OpKind::kReduceWindow);
  return x.builder->Emit(OpKind::kReduceWindow, {x, Splat(*x.builder, {x.element(), {}}, initial)},
                         attributes, {}, {CombiningRegion({x}, Combiner(OpKind::kAdd))})[0];
}

Value Convolved(const Values& x, const ir::Window& window) {
  const ir::ConvolutionAxes axes{0, 1, {2, 3}};
  ir::Attributes attributes = {
      {"dimension_numbers", ir::ConvolutionLayout{axes, axes, axes}.ToAttribute()},
      {"feature_group_count", ir::Attribute::Integer(1)},
      {"batch_group_count", ir::Attribute::Integer(1)}};
  window.AddTo(attributes, OpKind::kConvolution);
  return x[0].builder->Emit(OpKind::kConvolution, x, attributes)[0];
}

TEST(Products, NeverCopyTransposedWeights) {
  for (const Target& target : EveryKindOfTarget()) {
    const Plan plan = PlanOf(
        {{kF32, {32, 512}}, {kF32, {1000, 512}}},
        [](const Values& x) { return Values{ir::MatrixProduct(x[0], Transpose(x[1], {1, 0}))}; },
        target);
    EXPECT_LE(PeakOf(plan), 5 * 32 * 1000 * 4);  // A fused sum keeps a few partial results.
  }
}

// The heads of attention, in bf16: sliced out of one array, and put side by side again afterwards.
TEST(Products, TakeInSlicesConversionsAndTheTransposeOfTheResult) {
  const Plan plan = PlanOf(
      {{kBF16, {20, 3 * 64}}, {kBF16, {4, 20, 20}}},
      [](const Values& x) {
        const Value values = Reshape(SliceAxis(x[0], 1, 128, 192), {20, 4, 16});
        const Value mixed = Dot(Convert(x[1], kF32), Convert(values, kF32), {{0}, {1}, {2}, {0}});
        return Values{Reshape(Transpose(mixed, {1, 0, 2}), {20, 64})};
      },
      Taking<StridedProduct>());
  EXPECT_TRUE(plan.kernels.empty());
  const auto step = std::ranges::find_if(
      plan.steps, [](const Step& each) { return std::holds_alternative<Call>(each.action); });
  ASSERT_NE(step, plan.steps.end());
  const auto& product = std::get<StridedProduct>(std::get<Call>(step->action).call);
  EXPECT_EQ(product.rhs.type, kBF16);
  EXPECT_EQ(product.rhs.offset, 128);
  EXPECT_EQ(product.rhs.rows, (Strides{{20, 192}}));
  EXPECT_EQ(product.result.rows, (Strides{{20, 64}}));
}

TEST(Convolution, NeverHoldsItsPatches) {
  const ArrayType image{kF32, {8, 64, 56, 56}};
  for (const Target& target : EveryKindOfTarget()) {
    const Plan plan = PlanOf(
        {image, {kF32, {64, 64, 3, 3}}},
        [](const Values& x) {
          return Values{Convolved(x, {{3, 3}, {1, 1}, {1, 1}, {1, 1}, {1, 1}, {1, 1}})};
        },
        target);
    EXPECT_LT(PeakOf(plan), 3 * image.bytes());
  }
}

TEST(Convolution, SkipsTheZerosOfADilatedInput) {
  const Plan plan = PlanOf(
      {{kF32, {1, 32, 20, 20}}, {kF32, {32, 32, 3, 3}}},
      [](const Values& x) {
        return Values{Convolved(x, {{3, 3}, {1, 1}, {2, 2}, {1, 1}, {2, 2}, {1, 1}})};
      },
      Taking<StridedProduct>());
  int64_t products = 0;
  for (const Step& step : plan.steps) {
    if (const auto* const call = std::get_if<Call>(&step.action)) {
      const auto& product = std::get<StridedProduct>(call->call);
      products += product.rows() * product.depth() * product.columns();
    }
  }
  EXPECT_EQ(products, 20 * 20 * 9 * 32 * 32);
}

TEST(Windows, TakeWorkThatDoesNotGrowWithTheirLength) {
  constexpr int64_t kLength = 1'000'000;
  const ir::Window running{{kLength}, {1}, {1}, {1}, {kLength - 1}, {0}};
  for (const Target& target : {Target(), kManyThreads}) {
    const auto work = [&](const ir::Window& window, double initial) {
      return WorkOf(PlanOf(
          {{kF32, {kLength}}},
          [&](const Values& x) { return Values{SumOfWindows(x[0], window, initial)}; }, target));
    };
    EXPECT_LT(work(running, 0), 50 * kLength);
    EXPECT_LT(work(running, 1), 300 * kLength);  // Each element of the padding counts.
    EXPECT_LT(work(ir::Window::OfSize({50'000}), 0), 300 * kLength);
  }
}

// One layer's keys are used only after the next layer's have been written.
TEST(Fusion, ReadsAPartOfACacheBeforeItIsUpdatedInPlace) {
  const ArrayType type{kF32, {100, 1000}};
  for (const Target& target : {Target(), kManyThreads}) {
    const Plan plan = PlanOf(
        {type, {kF32, {1, 1000}}, {kI32, {}}},
        [](const Values& x) {
          const Value first = DynamicUpdateSlice(x[0], x[1], {x[2], x[2]});
          const Value keys = SliceAxis(Reshape(first, {1, 100'000}), 1, 3000, 4000);
          const Value second = DynamicUpdateSlice(first, x[1], {x[2] + x[2], x[2]});
          return Values{second, keys * x[1]};
        },
        target);
    EXPECT_LT(PeakOf(plan),
              2 * type.bytes());  // The argument is not donated, so it is copied once.
  }
}

TEST(Fusion, StoresNoPadThatIsMostlyPadding) {
  const Plan plan = PlanOf(
      {{kF32, {1, 4096}}},
      [](const Values& x) {
        const Value zero = Splat(*x[0].builder, {kF32, {}}, 0);
        Value sum = Pad(x[0], zero, {0, 0}, {31, 0}, {0, 0});
        for (int64_t row = 1; row < 32; ++row)
          sum = sum + Pad(x[0], zero, {row, 0}, {31 - row, 0}, {0, 0});
        return Values{sum};
      },
      Target());
  EXPECT_EQ(PeakOf(plan), 32 * 4096 * 4);
}

TEST(Products, KeepNoLargeArrayForTheSakeOfOneRow) {
  const ArrayType type{kF32, {256, 256}};
  const Plan plan = PlanOf(
      {type},
      [](const Values& x) {
        Values rows;
        for (int i = 0; i < 8; ++i)
          rows.push_back(SliceAxis(ir::MatrixProduct(x[0], x[0]), 0, i, i + 1));
        for (Value& row : rows) row = ir::MatrixProduct(row, x[0]);
        return rows;
      },
      Taking<StridedProduct>());
  EXPECT_LT(PeakOf(plan), 2 * type.bytes());
}

TEST(RegionsOfScalars, MayHaveProductsAndRunningSums) {
  const auto each = [](const Values& scalar) {
    const Value square = Broadcast(scalar[0], {32, 32});
    const Value running = SumOfWindows(ir::MatrixProduct(square, square),
                                       {{32, 1}, {1, 1}, {1, 1}, {1, 1}, {31, 0}, {0, 0}}, 0);
    return Values{Sum(running, {0, 1})};
  };
  for (const Target& target : EveryKindOfTarget()) {
    const Plan plan = PlanOf(
        {{kF32, {3}}},
        [&](const Values& x) {
          ir::Builder& builder = *x[0].builder;
          return builder.Emit(OpKind::kMap, x, {{"dimensions", ir::Attribute::Integers({0})}},
                              {x[0].type()}, {builder.MakeRegion({ArrayType{kF32, {}}}, each)});
        },
        target);
    EXPECT_EQ(plan.kernels.size(), 1);
  }
}

TEST(Indices, AreNotDividedBetweenNeighbouringWorkItems) {
  const Plan plan = PlanOf(
      {{kF32, {8, 6, 7, 7}}, {kF32, {6}}},
      [](const Values& x) {
        return Values{Reshape(x[0] * Broadcast(x[1], x[0].dims(), {1}), {8, 294})};
      },
      Target());
  ASSERT_EQ(plan.kernels.size(), 1);
  EXPECT_EQ(plan.kernels[0].columns, 49);
}

TEST(FunctionsOfF32, UseF64OnlyWhereThreadsAreFew) {
  for (const OpKind kind :
       {OpKind::kLogistic, OpKind::kRsqrt, OpKind::kErfInv, OpKind::kLgamma, OpKind::kDigamma}) {
    const auto uses_f64 = [&](const Target& target) {
      const Plan plan =
          PlanOf({{kF32, {8}}}, [&](const Values& x) { return Values{Apply(kind, x[0])}; }, target);
      return std::ranges::count(plan.kernels.at(0).code, kF64, &Instruction::type) > 0;
    };
    EXPECT_TRUE(uses_f64(Target()));
    EXPECT_FALSE(uses_f64(kManyThreads));
  }
}

}  // namespace
}  // namespace assay::compiler
