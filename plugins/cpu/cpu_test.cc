// What the CPU backend is built to do, which right answers alone would not show.
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "assay/core/ir/build_ops.h"
#include "assay/plugins/compiler/compile.h"
#include "assay/plugins/cpu/jit.h"
#include "assay/plugins/cpu/library_calls.h"
#include "assay/plugins/cpu/thread_pool.h"

namespace assay::cpu {
namespace {

using ir::OpKind;
using ir::Value;
using ir::Values;

compiler::Plan PlanFor(const Dims& dims, const std::function<Values(Value)>& body) {
  ir::Builder builder;
  const compiler::Target target = HostTarget(/*has_fast_fma=*/true);
  return compiler::Compile(
      builder.Finish(body(builder.Parameter(ArrayType{ElementType::kF32, dims}))), target);
}

TEST(Compiler, FusesAChainWithTwoResultsIntoOneVectorisedKernel) {
  const compiler::Plan plan = PlanFor({64, 1000}, [](Value x) {
    const Value shared = Apply(OpKind::kSine, Apply(OpKind::kExponential, x * x + Like(x, 1)));
    return Values{shared - x, shared / x};
  });
  ASSERT_EQ(plan.kernels.size(), 1);
  EXPECT_EQ(plan.kernels[0].buffer_count, 3);
  const std::string code = OptimizedIr(plan.kernels[0]);
  EXPECT_NE(code.find("fmul <"), std::string::npos) << code;
  EXPECT_NE(code.find(" x float> @Sleef_sinf"), std::string::npos) << code;
}

TEST(Compiler, FusesIntoAVectorisedSum) {
  const compiler::Plan plan = PlanFor({64, 1000}, [](Value x) { return Values{Sum(x * x, {1})}; });
  ASSERT_EQ(plan.kernels.size(), 1);
  EXPECT_NE(OptimizedIr(plan.kernels[0]).find("fadd reassoc <"), std::string::npos);
}

TEST(Compiler, VectorisesAMaximum) {
  const compiler::Plan plan = PlanFor({64, 1000}, [](Value x) {
    return Reduce({x}, {ir::Splat(*x.builder, {x.element(), {}}, 0)}, {1},
                  Combiner(OpKind::kMaximum));
  });
  EXPECT_TRUE(std::ranges::any_of(plan.kernels, [](const compiler::Kernel& kernel) {
    return OptimizedIr(kernel).find("llvm.vector.reduce.smax") != std::string::npos;
  }));
}

TEST(Compiler, MakesOneKernelOfALoopOfSmallSteps) {
  const auto kernels = [](int64_t size) {
    return PlanFor({size},
                   [](Value x) {
                     return Repeat(
                         ir::Splat(*x.builder, {ElementType::kI32, {}}, 1000), {x},
                         [](Value /*step*/, const Values& now) { return Values{now[0] * now[0]}; });
                   })
        .kernels.size();
  };
  EXPECT_EQ(kernels(8), 1);
  EXPECT_EQ(kernels(100'000), 2);
}

TEST(Compiler, DoesNotRepeatWorkUnderABroadcast) {
  EXPECT_EQ(
      PlanFor({100},
              [](Value x) { return Values{Broadcast(Apply(OpKind::kTanh, x), {50, 100}, {1})}; })
          .kernels.size(),
      2);
}

TEST(Compiler, MakesOneCallOfAProduct) {
  const compiler::Plan plan = PlanFor({30, 40}, [](Value x) {
    return Values{Dot(x, x, {.lhs_contracting = {0}, .rhs_contracting = {0}})};
  });
  EXPECT_TRUE(plan.kernels.empty());
  EXPECT_TRUE(std::ranges::any_of(plan.steps, [](const compiler::Step& step) {
    return std::holds_alternative<compiler::Call>(step.action);
  }));
}

TEST(ThreadPool, IsSizedByTheCpuSet) {
  cpu_set_t all;
  ASSERT_EQ(sched_getaffinity(0, sizeof(all), &all), 0);
  EXPECT_EQ(AvailableThreads(), CPU_COUNT(&all));
  const auto count_on_one_cpu = [] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (fork() == 0)
      _exit(sched_setaffinity(0, sizeof(one), &one) +
            AvailableThreads());  // A child has just one thread.
    int status = 0;
    wait(&status);
    return WEXITSTATUS(status);
  };
  EXPECT_EQ(count_on_one_cpu(), 1);
}

TEST(ThreadPool, RunsEachTaskOnce) {
  ThreadPool pool(4);
  std::vector<std::atomic<int>> counts(1000);
  for (int round = 0; round < 20; ++round) pool.ForEach(1000, [&](int64_t i) { ++counts[i]; });
  EXPECT_TRUE(
      std::ranges::all_of(counts, [](const std::atomic<int>& count) { return count == 20; }));
}

}  // namespace
}  // namespace assay::cpu
