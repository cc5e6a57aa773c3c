#include "assay/conformance/suites/numerics/problem_case.h"

#include <algorithm>
#include <cfenv>
#include <map>

#include "assay/conformance/programs/shrink/shrink.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

using programs::Expected;
using programs::Place;
using programs::Trial;

constexpr int kRuns = 2;

Features NeedsOf(const ProblemRow& row) {
  Features needs = row.needs;
  for (const ElementType type : row.types) needs.merge(FeaturesOf(type));
  return needs;
}

class ProblemTest final : public NumericsTest {
 public:
  explicit ProblemTest(ProblemRow row) : row_(std::move(row)) {}

 private:
  // The problem that has gone most wrong under the config's profile.
  struct Culprit {
    const Problem* problem;
    int run;
    std::optional<ErrorCode> error;
  };

  void Body() override {
    std::fesetenv(FE_DFL_ENV);  // Loading a plugin can change it.
    if (row_.needs.contains(Feature::kSeveralDevices)) RequireSeveral(devices());
    Inputs inputs(context().seed);
    const Problems problems = row_.make(inputs);
    misses_.resize(context().profiles.size());
    for (const Problem& problem : problems) {
      if (!Try(problem)) break;
    }
    if (const std::optional<programs::Miss>& miss = misses_[0]; miss && culprit_)
      AddRepro(*culprit_->problem, culprit_->run, miss->gravity(), culprit_->error);
  }

  // Returns false after an error.
  bool Try(const Problem& problem) {
    const Runner* executable = nullptr;
    int run = 1;
    try {
      executable = ExecutableFor(problem);
      if (executable == nullptr) return true;
      for (std::vector<Arrays> first; run <= kRuns; ++run) {
        std::vector<Arrays> versions = (*executable)(problem.inputs);
        if (run > 1 && versions == first) break;
        for (const Arrays& results : versions) Judge(problem, results, run);
        if (row_.measure && findings().note.empty()) findings().note = row_.measure(versions[0]);
        first = std::move(versions);
      }
      return true;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kUnimplemented) throw;
      if (executable == nullptr && row_.may_be_refused) Unimplemented("{}", error.ToString());
      if (executable == nullptr) RequireRecentFeatures();
      findings().met_error = true;
      programs::Miss miss = programs::MissOfError(error.ToString());
      // That requirement is about whether such a program compiles at all.
      if (executable == nullptr && std::string_view(row_.requirement) == "NUM-24") miss.lost = 0;
      for (size_t i = 0; i < misses_.size(); ++i) {
        if (misses_[i] && misses_[i]->lost >= miss.lost) continue;
        misses_[i].reset();
        Add(i, miss, {&problem, run, error.code()});
      }
      return false;
    }
  }

  // A plugin that refuses even the plainest use of a feature lacks it, whatever its error's code.
  void RequireRecentFeatures() const {
    for (const Feature feature : NeedsOf(row_)) {
      if (!IsRecent(feature)) continue;
      if (const auto why = test::WhyMissing(feature, {device()})) Unimplemented("{}", *why);
    }
  }

  // Null if the run only compiles.
  const Runner* ExecutableFor(const Problem& problem) {
    const auto [place, is_new] = executables_.try_emplace(ir::Print(problem.module));
    Runner& executable = place->second;
    if (is_new) executable = CompileForAll(problem.module);
    return executable ? &executable : nullptr;
  }

  // The findings are kept up, since a later problem may end the case.
  void Add(size_t profile, programs::Miss miss, const Culprit& source) {
    if (source.run > 1)
      miss.headline += misses_[profile] ? ", on the second run" : ", on the second run only";
    if (AddMiss(misses_[profile], miss) && profile == 0) culprit_ = source;
    findings().shortfalls.clear();
    for (size_t i = 0; i < misses_.size(); ++i) {
      if (const std::optional<programs::Miss>& all = misses_[i])
        findings().shortfalls.push_back({i, all->requirement, all->Text(), all->lost});
    }
  }

  void Judge(const Problem& problem, const Arrays& results, int run) {
    const std::unique_ptr<programs::Assessment> assessment = problem.Assess(results);
    if (run == 1) assessment->Record(profile(), findings().accuracy);
    if (const auto way = assessment->PartWindowsSeen()) findings().part_windows = way;
    for (size_t i = 0; i < misses_.size(); ++i) {
      if (const auto miss = assessment->MissUnder(context().profiles[i]))
        Add(i, *miss, {&problem, run});
    }
  }

  ProblemRow row_;
  std::map<std::string, Runner> executables_;
  std::vector<std::optional<programs::Miss>> misses_;  // By profile.
  std::optional<Culprit> culprit_;
};

bool IsCommon(ElementType type) {
  using enum ElementType;
  return type == kBool || type == kI32 || type == kU8 || type == kBF16 || type == kF32 ||
         type == kC64 || type == kI4 || type == kF8E4M3FN;
}

}  // namespace

bool NumericsTest::AddRepro(const Problem& problem, int runs, const programs::Gravity& gravity,
                            std::optional<ErrorCode> error) const {
  if (context().shrink_time.count() == 0) return false;
  context().checkpoint();
  // Of the latest trial that failed. After an error, the reference's results stand in.
  Arrays results;
  std::string message;
  const Trial fails = [&](const Problem& candidate,
                          const Expected& expected) -> std::optional<Place> {
    Arrays latest;
    std::optional<programs::Miss> miss;
    try {
      const Runner executable = CompileForAll(candidate.module);
      std::vector<Arrays> versions;
      for (int run = 0; executable && run < runs; ++run) versions = executable(candidate.inputs);
      if (error) return std::nullopt;
      for (size_t i = 0; i < versions.size() && !miss; ++i) {
        latest = versions[i];
        miss = candidate.Assess(latest)->MissUnder(profile());
      }
    } catch (const Error& thrown) {
      if (thrown.code() != error) throw;
      latest = expected.ToArrays();
      candidate.Assess(latest);
      miss = programs::MissOfError(thrown.ToString());
    }
    if (!miss || !miss->gravity().CanStandFor(gravity)) return std::nullopt;
    results = std::move(latest);
    message = miss->headline;
    return miss->place;
  };
  const std::optional<Problem> shrunk = Shrink(problem, fails, {context().shrink_time});
  if (!shrunk) return false;
  findings().repro = SelfCheckingProgram(*shrunk, results, profile(), runs);
  std::ranges::find(findings().shortfalls, size_t{0}, &Shortfall::profile)->message +=
      fmt::format("\nshrunk to {}: {}", SizeText(*shrunk), message);
  return true;
}

ProblemMaker WithOtherData(const ProblemMaker& make) {
  return [make](Inputs& inputs) {
    Problems problems = make(inputs);
    std::ranges::move(make(inputs), std::back_inserter(problems));
    return problems;
  };
}

Case ProblemCase(const ProblemRow& row) {
  const ProblemMaker& make = row.make;
  Case result{.id = "numerics/" + row.name,
              .requirement = row.requirement,
              .make = [row] { return new ProblemTest(row); },
              .level = row.quick && std::ranges::all_of(row.types, IsCommon) ? Level::kQuick
                                                                             : Level::kStandard};
  if (row.is_only_in_full) result.level = Level::kFull;
  for (const ElementType type : row.types) result.id.append("/").append(Name(type));
  result.needs = NeedsOf(row);
  result.is_of_programs = true;
  result.shrink_crash = [make](uint64_t seed, const Profile& profile, auto time,
                               const auto& crashes) {
    std::string smallest;
    const Trial fails = [&](const Problem& candidate,
                            const Expected& expected) -> std::optional<Place> {
      std::string program = SelfCheckingProgram(candidate, expected.ToArrays(), profile, kRuns);
      if (!crashes(program)) return std::nullopt;
      smallest = std::move(program);
      return Place();
    };
    Inputs inputs(seed);
    for (const Problem& problem : make(inputs)) {
      if (Shrink(problem, fails, {time})) break;
    }
    return smallest;
  };
  return result;
}

// Only `assay debug` runs it as a ProblemCase.
Case TrackedCase(const ProblemRow& row) {
  Case result = ProblemCase(row);
  result.programs = [make = row.make](uint64_t seed) {
    Inputs inputs(seed);
    return make(inputs);
  };
  return result;
}

}  // namespace assay::suite
