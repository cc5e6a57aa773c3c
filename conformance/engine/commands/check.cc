#include "assay/conformance/engine/commands/check.h"

#include <map>

#include "assay/conformance/engine/filter.h"
#include "assay/conformance/engine/recipes.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

report::CaseResult Unreadable(const std::string& id, const Error& error) {
  const bool unsupported = error.code() == ErrorCode::kUnimplemented;
  return {.id = id,
          .status = unsupported ? report::Status::kUnsupported : report::Status::kFail,
          .message = Printable(error.what())};
}

Words WordsToCheck(const check::FileTest& test) {
  const std::string folder = test.path.starts_with('-') ? "./" : "";  // Or it would be a flag.
  if (test.id == test.path) return {"check", folder + test.path};
  return {"check", folder + test.path, "--filter", folder + test.id};
}

}  // namespace

Batch PlanCheck(const CheckRequest& request) {
  std::map<std::string, check::FileTest> tests;  // By printable id.
  suite::Cases cases;
  for (const check::FileTest& test : check::FindTests(request.paths)) {
    cases.push_back(CheckCase(test));
    tests.emplace(Printable(test.id), test);
  }
  KeepMatching(cases, request.choice.filters);
  Batch batch{.plan = {.command = "check",
                       .unsupported_fails = !request.allow_unsupported,
                       .filtered = !request.choice.filters.empty()},
              .share = KeepShard(cases, request.choice.shard),
              .reruns = true};
  for (suite::Case& each : cases) {
    const std::string id = Printable(each.id);
    if (const std::optional<Error>& error = tests.at(id).error) {
      batch.settled.push_back(Unreadable(id, *error));
    } else {
      batch.cases.push_back(std::move(each));
    }
  }
  batch.repeat = [tests = std::move(tests)](const auto& ids) -> std::optional<Words> {
    if (ids.size() > 1) return std::nullopt;
    return WordsToCheck(tests.at(ids[0]));
  };
  return batch;
}

std::vector<std::string> ErrorsOfBadFiles(const Batch& batch) {
  std::vector<std::string> errors;
  for (const report::CaseResult& result : batch.settled) {
    if (result.status == report::Status::kFail) errors.push_back(result.message);
  }
  return errors;
}

}  // namespace assay::engine
