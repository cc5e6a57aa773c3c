#include "assay/conformance/engine/commands/compare.h"

#include <filesystem>
#include <set>

#include "assay/conformance/engine/filter.h"
#include "assay/conformance/record/recording.h"
#include "assay/conformance/runner/model_cases.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

models::Subject SubjectOf(const UserProgram& user, uint64_t seed) {
  LoadedProgram loaded = LoadProgram(user, seed);
  return {loaded.program.code(), models::Prepared(loaded.module, std::move(loaded.inputs)),
          loaded.notes};
}

std::string SurveyId(const std::string& name) { return std::string(report::kSurveyPrefix) + name; }

void AddModel(const CompareRequest& request, Batch& batch) {
  const auto subject = std::make_shared<models::Subject>(SubjectOf(request.model, request.seed));
  batch.cases.push_back({.id = SurveyId(std::filesystem::path(request.model.path).stem()),
                         .model = [subject](uint64_t /*own*/) { return *subject; }});
  KeepMatching(batch.cases, request.filters);
}

// Each program is read again when its turn comes, so that only one is in memory.
void AddRecording(const CompareRequest& request, Batch& batch) {
  if (!request.model.inputs.empty())
    Invalid("{} is a recording, which has its own inputs", request.model.path);
  suite::Cases cases;
  for (const record::RecordedProgram& each : record::ReadRecording(request.model.path)) {
    const auto read = [user = UserProgram{each.path, each.inputs},
                       seed = request.seed](uint64_t /*own*/) { return SubjectOf(user, seed); };
    cases.push_back({.id = SurveyId(each.name), .model = read});
  }
  KeepMatching(cases, request.filters);
  for (suite::Case& each : cases) {
    try {
      each.model(0);
      batch.cases.push_back(std::move(each));
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnimplemented) throw;
      batch.settled.push_back({.id = Printable(each.id),
                               .status = report::Status::kSkipped,
                               .message = Printable(error.what())});
    }
  }
  if (batch.cases.empty()) {
    Invalid("{} has no program that can be judged{}", request.model.path,
            batch.settled.empty() ? "" : ": " + batch.settled[0].message);
  }
}

// Each cause ends as a case of its own, with the first model that has it.
void SurveyModels(const Config& config, const policy::Profile& profile, const suite::Cases& cases,
                  const runner::Settings& settings, const runner::Observer& observer) {
  const runner::Launcher launcher(config, settings);
  runner::RemoteBackend backend(launcher);
  const std::vector<policy::Profile> profiles = profile.WithShipped();
  runner::ModelCases models(backend, settings, profiles, observer);
  std::set<std::string> reported;
  for (const suite::Case& each : cases) {
    runner::Ending survey = models.Survey(each);
    for (runner::Cause& cause : std::exchange(survey.causes, {})) {
      report::CaseResult& result = cause.result;
      if (result.advisory.empty()) survey.result.note += "\nit fails, for " + result.id;
      if (cases.size() > 1)
        result.note = "first in " + Printable(each.id.substr(report::kSurveyPrefix.size()));
      if (reported.insert(result.id).second)
        observer.ended({.result = result, .causes = {cause}, .plugin = survey.plugin});
    }
    observer.ended(std::move(survey));
  }
}

bool SuperviseModels(const Config& config, const policy::Profile& profile,
                     const suite::Cases& cases, const runner::Settings& settings,
                     const runner::Observer& observer) {
  return SuperviseOnceStarted(config, profile, settings, observer, [&] {
    try {
      SurveyModels(config, profile, cases, settings, observer);
    } catch (const runner::StartFailure& failure) {
      observer.ended({failure.Result()});
    } catch (const runner::Interruption&) {
      return false;
    }
    return true;
  });
}

}  // namespace

Batch PlanCompare(const CompareRequest& request) {
  Batch batch{.plan = {.command = "compare",
                       .unsupported_fails = true,
                       .filtered = !request.filters.empty()},
              .repeat = [](const auto& /*ids*/) { return std::nullopt; },
              .usual_timeout_seconds = kCompareTimeoutSeconds,
              .supervise = SuperviseModels};
  if (record::IsRecording(request.model.path)) {
    AddRecording(request, batch);
  } else if (std::filesystem::is_directory(request.model.path)) {
    Invalid(
        "{} is a folder that `assay record` did not make; name a model's file, and give its "
        "weights with --input",
        request.model.path);
  } else {
    AddModel(request, batch);
  }
  batch.share = KeepShard(batch.cases, "0/1");
  return batch;
}

}  // namespace assay::engine
