#include "assay/conformance/programs/generate/generate.h"

#include <rapidcheck.h>

#include "assay/conformance/programs/generate/rules.h"
#include "assay/conformance/programs/splice.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/text/printer.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::programs {
namespace {

using ir::OpKind;

Candidate Drawn(uint64_t seed) {
  Inputs random(seed);
  return Generate(random, {.may_be_huge = false});
}

TEST(Generator, HasARuleForEveryOpWhoseResultsAreFixed) {
  using enum OpKind;
  // The first four mean what a backend says, and the last two may be a step out, which no chain
  // could go on from. The others come with operands, tuples, loops and calls.
  const std::set<OpKind> others = {kCustomCall,
                                   kRng,
                                   kRngBitGenerator,
                                   kShardingConstraint,
                                   kConstant,
                                   kGetTupleElement,
                                   kAfterAll,
                                   kCreateToken,
                                   kCall,
                                   kComposite,
                                   kUniformQuantize,
                                   kUniformDequantize};
  // Collectives and shardings are added to a finished program, and the rest have fixed cases.
  const std::set<OpKind> of_several_devices = {kAsyncDone, kAsyncStart, kManualComputation,
                                               kReshard};
  for (const ir::OpInfo& op : ir::KnownOps()) {
    const bool has_none = others.contains(op.kind) || of_several_devices.contains(op.kind) ||
                          ir::IsCollective(op.kind) || ir::IsTransfer(op.kind);
    EXPECT_NE(FindRule(op.kind) != nullptr, has_none) << op.name;
  }
}

TEST(Generator, GivesTheSameValidProgramForOneSeed) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    const Problem problem = Drawn(seed).problem;
    const std::string text = ir::Print(problem.module);
    RC_ASSERT(ir::Print(ir::Read(text)) == text);
    const Problem again = Drawn(seed).problem;
    RC_ASSERT(ir::Print(again.module) == text);
    RC_ASSERT(again.inputs == problem.inputs);
  }));
}

// Evaluate sums in another way, and rounds and wraps where tracking would give up.
TEST(Generator, GivesProgramsOnWhichPlainEvaluationIsAllowedSideBySide) {
  EXPECT_TRUE(rc::check([](uint64_t first_seed, uint64_t second_seed) {
    const Candidate first = Drawn(first_seed);
    const Candidate second = Drawn(second_seed == first_seed ? ~first_seed : second_seed);
    const Problem both = SideBySide(std::array{&first.problem, &second.problem});
    const Arrays results = reference::Evaluate(ir::Read(ir::Print(both.module)), both.inputs);
    RC_ASSERT(!first.expected.FindMiss(results));
    RC_ASSERT(!second.expected.FindMiss(std::span(results).subspan(first.expected.results.size())));
  }));
}

TEST(Generator, GivesMostlyExactProgramsWithNoCaveat) {
  constexpr int kPrograms = 300;
  int plain = 0;
  for (uint64_t seed = 0; seed < kPrograms; ++seed) {
    const Expected expected = Drawn(seed).expected;
    const reference::Tensor& result = expected.results[0];
    plain +=
        expected.caveats.empty() && (result.size() == 0 || result.DoubtAt(0).radius == 0) ? 1 : 0;
  }
  EXPECT_GT(plain, kPrograms * 3 / 4);
}

}  // namespace
}  // namespace assay::programs
