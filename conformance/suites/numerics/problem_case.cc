#include "assay/conformance/suites/numerics/problem_case.h"

#include <algorithm>
#include <cfenv>
#include <map>

#include "assay/conformance/programs/shrink/shrink.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

using programs::Expected;
using programs::Place;
using programs::Trial;

constexpr int kRuns = 2;

class ProblemTest final : public NumericsTest {
 public:
  explicit ProblemTest(ProblemMaker make) : make_(std::move(make)) {}

 private:
  void Body() override {
    std::fesetenv(FE_DFL_ENV);  // Loading a plugin can change it.
    Inputs inputs(context().seed);
    for (const Problem& problem : make_(inputs)) {
      Arrays first;
      for (int run = 1; run <= kRuns; ++run) {
        try {
          Arrays results = Run(ExecutableFor(problem), problem.inputs);
          if (run > 1 && results == first) break;
          Judge(problem, results, run);
          first = std::move(results);
        } catch (const Error& error) {
          if (error.code() == ErrorCode::kUnimplemented) throw;
          findings().met_error = true;
          const bool is_first = !HasMissed(0);
          for (size_t i = 0; i < context().profiles.size(); ++i)
            Miss(i, {.message = error.ToString()}, run);
          if (is_first) AddRepro(problem, run, error.code());
          return;
        }
      }
    }
  }

  const Executable& ExecutableFor(const Problem& problem) {
    const std::string text = ir::Print(problem.module);
    if (const auto found = executables_.find(text); found != executables_.end())
      return found->second;
    try {
      return executables_.emplace(text, Compile(problem.module)).first->second;
    } catch (const Error& error) {
      // A plugin that lacks a CHLO op is as likely to say that it cannot parse it. The ops of its
      // formula have cases of their own.
      const auto is_composed = [](const ir::Op& op) {
        return ir::IsElementwise(op.kind) && programs::IsComposed(op.kind);
      };
      if (std::ranges::any_of(problem.main().body.ops, is_composed))
        Unimplemented("{}", error.what());
      throw;
    }
  }

  bool HasMissed(size_t profile) const {
    return std::ranges::count(findings().shortfalls, profile, &Shortfall::profile) > 0;
  }

  // Only a profile's first miss is kept.
  void Miss(size_t profile, const programs::Miss& miss, int run) const {
    if (HasMissed(profile)) return;
    findings().shortfalls.push_back(
        {profile, miss.requirement, miss.message + (run > 1 ? ", on the second run only" : "")});
  }

  void Judge(const Problem& problem, const Arrays& results, int run) const {
    const std::unique_ptr<programs::Assessment> assessment = problem.Assess(results);
    if (run == 1) assessment->Record(profile(), findings().accuracy);
    const bool had_missed = HasMissed(0);
    for (size_t i = 0; i < context().profiles.size(); ++i) {
      if (HasMissed(i)) continue;
      if (const auto miss = assessment->MissUnder(context().profiles[i])) Miss(i, *miss, run);
    }
    if (!had_missed && HasMissed(0)) AddRepro(problem, run);
  }

  ProblemMaker make_;
  std::map<std::string, Executable> executables_;
};

bool IsCommon(ElementType type) {
  using enum ElementType;
  return type == kBool || type == kI32 || type == kU8 || type == kBF16 || type == kF32 ||
         type == kC64;
}

}  // namespace

bool NumericsTest::AddRepro(const Problem& problem, int runs,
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
      const Executable executable = Compile(candidate.module);
      for (int run = 0; run < runs; ++run) latest = Run(executable, candidate.inputs);
      miss = candidate.Assess(latest)->MissUnder(profile());
      if (error) return std::nullopt;
    } catch (const Error& thrown) {
      if (thrown.code() != error) throw;
      latest = expected.ToArrays();
      candidate.Assess(latest);
      miss = {.message = thrown.ToString()};
    }
    if (!miss) return std::nullopt;
    results = std::move(latest);
    message = miss->message;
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
              .make = [make] { return new ProblemTest(make); },
              .level = row.quick && std::ranges::all_of(row.types, IsCommon) ? Level::kQuick
                                                                             : Level::kStandard};
  for (const ElementType type : row.types) {
    result.id.append("/").append(Name(type));
    result.needs.merge(FeaturesOf(type));
  }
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
