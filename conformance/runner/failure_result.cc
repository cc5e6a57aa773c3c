#include "assay/conformance/runner/failure_result.h"

#include <algorithm>
#include <utility>

#include "assay/conformance/programs/shrink/edits.h"
#include "assay/conformance/runner/verdict.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/collectives.h"

namespace assay::runner {

using report::CaseResult;
using report::Status;

suite::Features NeedsOf(const programs::Problem& problem) {
  suite::Features needs;
  for (const ElementType type : programs::TypesIn(problem)) needs.merge(suite::FeaturesOf(type));
  for (const ir::Function& function : problem.module.functions)
    ir::Walk(function.body, [&](const ir::Op& op) { needs.merge(suite::FeaturesOf(op.kind)); });
  if (ir::Grid::Of(problem.module).size() > 1) needs.insert(suite::Feature::kSeveralDevices);
  if (problem.HasIntegerConvolution()) needs.insert(suite::Feature::kIntegerConvolution);
  return needs;
}

CaseResult JudgeFailure(const suite::Case& judged, const programs::Failure& failure,
                        const std::string& message, std::span<const policy::Profile> profiles,
                        const std::function<bool(const policy::Profile&)>& is_wrong_by) {
  using enum programs::Failure::Kind;
  if (failure.kind == kCrash || failure.kind == kTimeout) {
    const Status status = failure.kind == kCrash ? Status::kCrash : Status::kTimeout;
    return JudgeCase(judged, {.status = status, .fault = message}, profiles);
  }
  CaseEnd end;
  if (failure.kind == kUnsupported) {
    end.findings.unsupported = message;
  } else if (failure.kind == kError) {
    end.failures = message;
    // That requirement is about whether such a program compiles at all.
    end.findings.met_error = judged.requirement != "NUM-24";
  } else {
    for (size_t i = 0; i < profiles.size(); ++i) {
      if (is_wrong_by(profiles[i]))
        end.findings.shortfalls.push_back({i, "", message, failure.miss.lost});
    }
  }
  return JudgeCase(judged, {.message = end}, profiles);
}

void MarkFlaky(CaseResult& result) {
  if (!report::IsFailure(result.status)) return;
  result.status = Status::kFlaky;
  result.message = "it did not fail again in a new process. At first, " + result.message;
}

void AddToResult(const CaseResult& part, CaseResult& whole) {
  const auto gravity = [](const CaseResult& result) {
    return std::tuple(report::IsFailure(result.status), result.status == Status::kCrash,
                      !result.advisory.empty());
  };
  const auto append = [&](std::string& text, const std::string& more) {
    if (!more.empty())
      text += fmt::format("{}{}{}{}", text.empty() ? "" : "\n", part.id,
                          part.id.empty() ? "" : ": ", more);
  };
  if (gravity(part) > gravity(whole)) {
    whole.status = report::IsFailure(part.status) ? part.status : whole.status;
    whole.requirement = part.requirement;
    whole.rule = part.rule;
  }
  append(report::IsFailure(part.status) ? whole.message : whole.note, part.message);
  append(whole.advisory, part.advisory);
  if (report::IsFailure(part.status)) whole.signatures.push_back(part.id);
  const std::vector<std::string> before = std::exchange(whole.fails_in, {});
  for (const std::string& name : policy::Profile::ShippedNames()) {
    if (std::ranges::count(before, name) + std::ranges::count(part.fails_in, name) > 0)
      whole.fails_in.push_back(name);
  }
}

}  // namespace assay::runner
