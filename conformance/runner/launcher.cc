#include "assay/conformance/runner/launcher.h"

#include "assay/conformance/suites/host.h"
#include "assay/core/config/adapter.h"
#include "assay/core/config/variables.h"

namespace assay::runner {

using report::Startup;
using report::Status;

std::map<std::string, std::string> PrepareEnvironment(Config& config, int64_t worker) {
  std::map<std::string, std::string> environment = CurrentEnvironment();
  // These would make the worker's GoogleTest drop cases, or write over another program's files.
  std::erase_if(environment, [](const auto& variable) {
    const std::string& name = variable.first;
    return name.starts_with("GTEST_") || name == "XML_OUTPUT_FILE" ||
           name == "TESTBRIDGE_TEST_ONLY" || name == "TESTBRIDGE_TEST_RUNNER_FAIL_FAST" ||
           name == "TEST_PREMATURE_EXIT_FILE";
  });
  for (auto& [name, value] : config.env) {
    environment[name] = ExpandVariables(value, worker);
    value = EscapeVariables(environment[name]);  // The worker must not expand "a:${PATH}" again.
  }
  return environment;
}

Launcher::Launcher(Config config, const Settings& settings)
    : config_(std::move(config)),
      settings_(settings),
      environment_(PrepareEnvironment(config_, settings.worker)) {
  // An adapter's crash is then a worker's, and is reported and shrunk as any other is.
  if (UsesBridge(config_)) config_.options.try_emplace("share_fate", true);
  if (settings_.memory_bytes == 0) {
    settings_.memory_bytes = suite::AvailableMemory() / settings.jobs;
  } else {
    // For AvailableMemory, so that a case which needs more is skipped, and not killed.
    environment_["ASSAY_WORKER_MEMORY"] = std::to_string(settings_.memory_bytes);
  }
}

Job Launcher::NewJob() const {
  return {.config = config_,
          .seed = settings_.seed,
          .timeout_seconds = settings_.timeout_seconds,
          .shrink_seconds = settings_.shrink ? std::min(10.0, settings_.timeout_seconds / 4) : 0,
          .first_device = settings_.worker,
          .topology = settings_.topology};
}

std::unique_ptr<Worker> Launcher::Launch(const Job& job) const {
  return std::make_unique<Worker>(job, environment_, settings_.memory_bytes);
}

Step Launcher::Try(std::vector<Job::Entry> entries) const {
  Job job = NewJob();
  job.shrink_seconds = 0;
  job.cases = std::move(entries);
  const std::unique_ptr<Worker> worker = Launch(job);
  worker->WantBacktraces(false);
  Step step = worker->AwaitStart();
  if (!step.message) return {.status = Status::kFail, .fault = step.fault, .output = step.output};
  if (const auto& startup = std::get<Startup>(*step.message);
      startup.state != Startup::State::kReady)
    return {.status = Status::kFail,
            .fault = "it does not start: " + startup.cause,
            .output = step.output};
  for (size_t i = 0; i < job.cases.size() && step.message; ++i)
    step = worker->AwaitCase([](const Progress& /*progress*/) {});
  return step;
}

Launcher::Dependence Launcher::FindDependence(std::span<const Job::Entry> before,
                                              const Job::Entry& entry,
                                              const std::function<bool(const Step&)>& fails) const {
  const auto fails_after = [&](std::span<const Job::Entry> earlier) {
    std::vector<Job::Entry> entries(earlier.begin(), earlier.end());
    entries.push_back(entry);
    return fails(Try(std::move(entries)));
  };
  if (before.empty() || !fails_after(before)) return {};
  const auto end = std::chrono::steady_clock::now() +
                   std::chrono::duration<double>(2 * settings_.timeout_seconds);
  // It fails if the worker starts from this case, and passes if from `passing`.
  size_t failing = 0;
  for (size_t passing = before.size();
       passing - failing > 1 && std::chrono::steady_clock::now() < end;) {
    const size_t middle = (failing + passing) / 2;
    if (fails_after(before.subspan(middle))) {
      failing = middle;
    } else {
      passing = middle;
    }
  }
  return {true, before[failing].id,
          failing + 1 == before.size() || fails_after(before.subspan(failing, 1))};
}

}  // namespace assay::runner
