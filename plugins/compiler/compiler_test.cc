// The shapes that plans take for a GPU. Their results are checked on the backends.
#include <gtest/gtest.h>

#include <algorithm>

#include "assay/core/base/error.h"
#include "assay/core/ir/build_ops.h"
#include "assay/plugins/compiler/compile.h"
#include "assay/plugins/compiler/footprint.h"
#include "assay/plugins/compiler/source.h"

namespace assay::compiler {
namespace {

using ir::OpKind;
using ir::Value;
using ir::Values;

const Target kGpu{.group_size = 256, .most_buffers = 30, .atomic_sums = {ElementType::kI32}};

Plan PlanFor(const ArrayType& type, const std::function<Value(Value)>& body,
             const Target& target = kGpu) {
  ir::Builder builder;
  return Compile(builder.Finish({body(builder.Parameter(type))}), target);
}

ArrayType Floats(Dims dims) { return {ElementType::kF32, std::move(dims)}; }

bool Uses(const Plan& plan, Opcode opcode) {
  return std::ranges::any_of(plan.kernels, [&](const Kernel& kernel) {
    return std::ranges::count(kernel.code, opcode, &Instruction::opcode) > 0;
  });
}

double LongestItem(const Plan& plan) {
  return std::ranges::max(plan.kernels, {}, &Kernel::item_cost).item_cost;
}

template <typename Action>
bool Has(const Plan& plan) {
  return std::ranges::any_of(
      plan.steps, [](const Step& step) { return std::holds_alternative<Action>(step.action); });
}

TEST(GpuPlan, GivesNoWorkItemALongReduction) {
  const Plan rows = PlanFor(Floats({3, 10'000'000}), [](Value x) { return Sum(x * x, {1}); });
  EXPECT_TRUE(Uses(rows, Opcode::kBarrier));
  EXPECT_LT(LongestItem(rows), 1000);
  EXPECT_LT(LongestItem(PlanFor(Floats({1'000'000, 64}), [](Value x) { return Sum(x, {0}); })),
            1000);
}

TEST(GpuPlan, GivesEachKernelAsManyBuffersAsItTakes) {
  ir::Builder builder;
  const Value indices = builder.Parameter(ArrayType{ElementType::kI32, {8, 1}});
  const Value updates = builder.Parameter(Floats({8}));
  const Value unused = builder.Parameter(Floats({8}));
  const auto scatter = [&](Value terms) {
    return Scatter(builder.Parameter(Floats({64})), indices, terms,
                   {.collapsed = {0}, .index_map = {0}, .index_vector = 1},
                   ir::Combiner(OpKind::kAdd));
  };
  const Value same = Apply(OpKind::kReal, Apply(OpKind::kComplex, {updates, unused}));
  const Plan plan = Compile(builder.Finish({scatter(same), scatter(updates)}), kGpu);
  ASSERT_TRUE(Has<Launch>(plan));
  for (const Step& step : plan.steps) {
    const auto* const launch = std::get_if<Launch>(&step.action);
    if (launch == nullptr) continue;
    EXPECT_EQ(std::ssize(launch->buffers), plan.kernels[launch->kernel].buffer_count);
  }
}

TEST(GpuPlan, TilesAProductThatNoLibraryTakes) {
  const auto square = [](Value x) { return ir::MatrixProduct(x, x); };
  const Plan plan = PlanFor(Floats({1000, 1000}), square);
  ASSERT_EQ(plan.kernels.size(), 1);
  EXPECT_EQ(plan.kernels[0].shared.size(), 2);
  EXPECT_EQ(GridOf(plan.kernels[0], {.group_size = kGpu.group_size}).groups, 16 * 16);

  Target with_library = kGpu;
  with_library.has_library_call = [](const LibraryCall& call) {
    const auto* const product = std::get_if<MatrixProduct>(&call);
    return product != nullptr && !product->may_be_coarse;
  };
  EXPECT_TRUE(Has<Call>(PlanFor(Floats({1000, 1000}), square, with_library)));
}

TEST(GpuPlan, SharesOutAScatterOfAnyType) {
  for (const ElementType type : {ElementType::kI32, ElementType::kI8, ElementType::kC128}) {
    const Plan plan = PlanFor({type, {100'000}}, [](Value x) {
      const Value indices = Iota(*x.builder, {ElementType::kI32, x.dims()}, 0);
      return Scatter(x, indices, x, {.collapsed = {0}, .index_map = {0}, .index_vector = 1},
                     ir::Combiner(OpKind::kAdd));
    });
    EXPECT_LT(LongestItem(plan), 1000);
    EXPECT_EQ(Uses(plan, Opcode::kAtomicAdd), type == ElementType::kI32);
  }
}

TEST(GpuPlan, NeverAsksTheHostAboutACountedLoop) {
  const auto loop = [](Value count, Value x) {
    return ir::Repeat(count, {x}, [](Value /*step*/, const Values& state) {
      return Values{state[0] * state[0]};
    })[0];
  };
  const ArrayType scalar{ElementType::kI32, {}};
  const Plan counted = PlanFor(scalar, [&](Value x) { return loop(Like(x, 1000), x); });
  EXPECT_TRUE(Has<Repeat>(counted));
  EXPECT_FALSE(Has<Loop>(counted));
  EXPECT_TRUE(Has<Loop>(PlanFor(scalar, [&](Value x) { return loop(x, x); })));
}

TEST(GpuPlan, KeepsKernelsWithinTheLimitOnArguments) {
  ir::Builder builder;
  Values parts;
  for (int i = 0; i < 200; ++i) parts.push_back(builder.Parameter(Floats({7})));
  Value sum = parts[0];
  for (const Value part : parts) sum = sum + part;
  const Plan plan = Compile(builder.Finish({sum, ir::Concatenate(parts, 0)}), kGpu);
  EXPECT_LE(std::ranges::max(plan.kernels, {}, &Kernel::buffer_count).buffer_count,
            kGpu.most_buffers);
}

TEST(GpuPlan, RefusesF64OnlyWhereTheProgramHasIt) {
  Target narrow = kGpu;
  narrow.has_f64 = false;
  const Plan plan =
      PlanFor(Floats({8}), [](Value x) { return Apply(OpKind::kLogistic, x); }, narrow);
  EXPECT_EQ(PrintSource(plan.kernels, {Dialect::kOpenCl, 256}).find("f64"), std::string::npos);
  EXPECT_THROW(
      PlanFor(Floats({8}), [](Value x) { return Convert(x, ElementType::kF64); }, narrow), Error);
}

TEST(Footprint, CountsTheCopiesOfSharedResults) {
  ir::Builder builder;
  const Value x = builder.Parameter(Floats({100}));
  const Value square = x * x;
  const Plan plan = Compile(builder.Finish({x, square, square}), kGpu);
  EXPECT_EQ(PeakAllocation(plan, /*unshares_results=*/false), 400);
  EXPECT_EQ(PeakAllocation(plan, /*unshares_results=*/true), 1200);
}

TEST(Source, OfAnElementwiseOpServesEverySize) {
  const auto source = [](Dims dims) {
    return PrintSource(PlanFor(Floats(std::move(dims)), [](Value x) { return x * x; }).kernels,
                       {Dialect::kCuda, 256});
  };
  EXPECT_EQ(source({17}), source({3, int64_t{1} << 32}));
}

TEST(Source, CallsMathOnVectorsOnlyWhereNoWorkItemWouldOverrun) {
  const SourceStyle style{.group_size = 256, .vector_bytes = 32};
  for (const int64_t tail : {0, 1}) {
    const Plan plan =
        PlanFor(Floats({65536 + tail}), [](Value x) { return Apply(OpKind::kTanh, x); });
    EXPECT_EQ(PrintSource(plan.kernels, style).find("tanh((float8)") == std::string::npos,
              tail > 0);
    EXPECT_EQ(GridOf(plan.kernels[0], style).groups, tail > 0 ? 257 : 32);
  }
}

}  // namespace
}  // namespace assay::compiler
