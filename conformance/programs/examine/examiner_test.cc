// Splitting, shrinking and naming, on backends that the tests make of the oracle.
#include "assay/conformance/programs/examine/examiner.h"

#include <gmock/gmock.h>

#include "assay/conformance/programs/forms.h"
#include "assay/conformance/programs/generate/generate.h"
#include "assay/conformance/programs/shrink/edits.h"
#include "assay/conformance/programs/shrink/shrink.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/ir/text/reader.h"
#include "assay/core/testing/support.h"

namespace assay::programs {
namespace {

using ir::OpKind;
using Kind = Failure::Kind;
using testing::ElementsAre;

// Its fault may change the program, or give a failure in place of results.
class FaultyOracle final : public Backend {
 public:
  using Fault = std::function<std::optional<Failure>(Problem&)>;
  explicit FaultyOracle(Fault fault) : fault_(std::move(fault)) {}

  Outcome Run(const Problem& problem, bool /*is_patient*/) override {
    Problem compiled = Inlined(problem);
    if (std::optional<Failure> failure = fault_(compiled)) return {.failure = failure};
    return {reference::Evaluate(compiled.module, compiled.inputs)};
  }
  void Restart() override {}

 private:
  Fault fault_;
};

std::vector<Finding> Examine(const FaultyOracle::Fault& fault, const std::vector<OpKind>& chain,
                             int count) {
  Inputs random(1);
  std::vector<Candidate> candidates;
  std::vector<const Candidate*> group;
  candidates.reserve(count);
  while (std::ssize(group) < count) {
    Candidate candidate = Generate(random, {.chain = chain, .long_size = 0});
    if (candidate.expected.caveats.empty())
      group.push_back(&candidates.emplace_back(std::move(candidate)));
  }
  FaultyOracle backend(fault);
  Examiner examiner(backend, /*shrink_seconds=*/300);
  std::vector<Finding> findings;
  for (const Suspect& suspect : examiner.Sift(group)) {
    if (auto finding = examiner.Explain(suspect, [](const Finding&) { return false; }))
      findings.push_back(std::move(*finding));
  }
  return findings;
}

std::set<std::string> SignaturesOf(const std::vector<Finding>& findings) {
  std::set<std::string> signatures;
  for (const Finding& finding : findings) signatures.insert(finding.signature);
  return signatures;
}

std::optional<Failure> ForgetsToReverse(Problem& problem) {
  Change(problem.module.functions[0].body, [](ir::Op& op) {
    if (op.kind == OpKind::kReverse) op.attributes.Set("dimensions", ir::Attribute::Integers({}));
  });
  return std::nullopt;
}

TEST(Examiner, ShrinksWrongResultsToTheOpThatIsWrong) {
  const std::vector<Finding> findings =
      Examine(ForgetsToReverse, {OpKind::kConcatenate, OpKind::kReverse, OpKind::kPad}, 10);
  EXPECT_GE(findings.size(), 3);
  EXPECT_THAT(SignaturesOf(findings), ElementsAre("fuzz/wrong/reverse"));
  for (const Finding& finding : findings) {
    const auto& [candidate, failure] = finding.shrunk;
    EXPECT_EQ(SizeText(candidate.problem), "1 op and 2 input elements");
    const std::string text =
        SelfCheckingProgram(candidate.problem, failure.results, Profile::Load("standard"), 1);
    const check::SelfCheck file = check::Rewrite(ir::Read(text), "main");
    EXPECT_TRUE(file.Judge(failure.results));
    EXPECT_FALSE(file.Judge(reference::Evaluate(file.program, file.inputs)));
  }
}

FaultyOracle::Fault CrashesOn(const Traits& traits) {
  return [=](const Problem& problem) {
    const bool strikes = std::ranges::includes(TraitsOf(problem, /*with_details=*/false), traits);
    return strikes ? std::optional(Failure{Kind::kCrash}) : std::nullopt;
  };
}

TEST(Examiner, KeepsJustTheOpsAndFormsThatACrashNeeds) {
  const std::vector<Finding> findings =
      Examine(CrashesOn({"transpose>reduce_window", "reduce_window.strided"}),
              {OpKind::kTranspose, OpKind::kReduceWindow, OpKind::kReverse}, 20);
  EXPECT_GE(findings.size(), 2);
  EXPECT_THAT(SignaturesOf(findings), ElementsAre("fuzz/crash/transpose+reduce_window.strided"));
}

TEST(Examiner, NamesANegativeAxisOnlyIfTheCrashNeedsIt) {
  const auto signatures = [](const Traits& needed) {
    return SignaturesOf(Examine(CrashesOn(needed), {OpKind::kSort}, 20));
  };
  EXPECT_THAT(signatures({"sort.negative_axis"}), ElementsAre("fuzz/crash/sort.negative_axis"));
  EXPECT_THAT(signatures({"sort"}), ElementsAre("fuzz/crash/sort"));
}

TEST(Examiner, FindsWhatFailsOnlyInAGroup) {
  const auto fails_on_two = [](const Problem& problem) {
    const auto is_sort = [](const ir::Op* op) { return op->kind == OpKind::kSort; };
    return std::ranges::count_if(OpsOf(problem), is_sort) > 1
               ? std::optional(Failure{Kind::kError, "full", "full"})
               : std::nullopt;
  };
  const std::vector<Finding> findings = Examine(fails_on_two, {OpKind::kSort}, 2);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].shrunk.candidate.problem.main().body.results.size(), 2);
}

TEST(Examiner, DoesNotBlameAProgramForAFailureThatCameOnce) {
  int runs = 0;
  const auto fails_once = [&](const Problem& /*problem*/) {
    return runs++ == 0 ? std::optional(Failure{Kind::kCrash}) : std::nullopt;
  };
  const std::vector<Finding> findings = Examine(fails_once, {OpKind::kAdd}, 4);
  EXPECT_THAT(SignaturesOf(findings), ElementsAre("fuzz/unexplained"));
  EXPECT_TRUE(findings.at(0).is_flaky);
}

TEST(Examiner, PassesOverATypeThatIsMissing) {
  int refusals = 0;
  const auto lacks_f32 = [&](const Problem& problem) -> std::optional<Failure> {
    if (!TypesIn(problem).contains(ElementType::kF32)) return std::nullopt;
    ++refusals;
    return Failure{Kind::kUnsupported};
  };
  EXPECT_TRUE(Examine(lacks_f32, {OpKind::kAdd}, 30).empty());
  EXPECT_EQ(refusals, 2);
}

TEST(Gist, LeavesOutWhatDependsOnTheProgram) {
  EXPECT_EQ(GistOfError("INTERNAL: no kernel for f32[2,3] in %add.7\nmore"),
            "INTERNAL: no kernel for in");
  EXPECT_EQ(
      GistOfCrash(
          "I0000 fine\nF0000 00:00:17.9 216 a/fold.cc:50] Check failed: x == 1 (0 vs. 1)\n @ 0x7f"),
      GistOfCrash("F0000 00:00:99.1 4 a/fold.cc:51] Check failed: x == 1 (3 vs. 1)"));
  EXPECT_EQ(GistOfCrash("all is well"), "");
}

}  // namespace
}  // namespace assay::programs
