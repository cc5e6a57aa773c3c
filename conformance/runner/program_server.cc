#include "assay/conformance/runner/program_server.h"

#include <algorithm>

#include "assay/conformance/report/log.h"
#include "assay/conformance/suites/case_fixture.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"

namespace assay::runner {
namespace {

using programs::Failure;

class ProgramServer final : public suite::CaseTest {
 private:
  void Body() override {
    // Warnings are for other cases to judge.
    const ScopedWarningFilters quiet("ignore");
    for (ProgramReply reply;;) reply = Serve(DecodeRequest(context().exchange(Encode(reply))));
  }

  static ProgramReply Serve(const ProgramRequest& request) {
    ProgramReply reply;
    try {
      const std::optional<Executable> executable = CompileToRun(Program(request.text));
      reply.is_compiled = true;
      if (!executable) return reply;
      std::vector<HostArray> inputs;
      inputs.reserve(request.inputs.size());
      for (const std::string& input : request.inputs) inputs.push_back(DecodeNpy(input));
      for (const HostArray& result : Run(*executable, inputs))
        reply.results.push_back(EncodeNpy(result));
    } catch (...) {
      const Error error = CurrentError();
      reply.is_unsupported = error.code() == ErrorCode::kUnimplemented;
      reply.error = reply.is_unsupported ? error.what() : error.ToString();
    }
    return reply;
  }
};

// An error may quote the whole program.
std::string Brief(const std::string& message) {
  constexpr size_t kLongest = 1500;
  return Printable(message.size() <= kLongest ? message : message.substr(0, kLongest) + "...");
}

}  // namespace

suite::CaseTest* MakeProgramServer() { return new ProgramServer; }

void RemoteBackend::Start() {
  Job job = launcher_.NewJob();
  job.cases = {{"programs", {kServerRecipe}}};
  std::unique_ptr<Worker> worker = launcher_.Launch(job);
  Step step = worker->AwaitStart();
  if (step.message) {
    const auto startup = std::get<report::Startup>(*step.message);
    plugin_ = startup.plugin;
    step = startup.state == report::Startup::State::kReady
               ? worker->AwaitReply(std::nullopt, job.timeout_seconds)
               : Step{.status = report::Status::kFail,
                      .fault = "it started once, but not again: " + startup.cause};
  }
  if (!step.message) throw StartFailure{step};
  worker_ = std::move(worker);
  runs_ = 0;
}

void RemoteBackend::KeepComplaints(const std::string& output) {
  for (const report::LogLine& line : report::DigestLog(output)) {
    if (line.level >= report::LogLevel::kWarning && complaints_.size() < kMostOutput)
      complaints_ += line.text + "\n";
  }
}

programs::Backend::Outcome RemoteBackend::Run(const programs::Problem& problem, bool is_patient) {
  // Compilers keep something of every program, and would fill the memory in the end.
  constexpr int64_t kMostRuns = 500;
  constexpr double kLeastSeconds = 3;
  if (!worker_ || ++runs_ > kMostRuns) {
    Restart();
    Start();
  }
  ProgramRequest request{ir::Print(problem.module)};
  for (const HostArray& input : problem.inputs) request.inputs.push_back(EncodeNpy(input));
  double seconds = launcher_.NewJob().timeout_seconds;
  if (!is_patient && slowest_seconds_ > 0)
    seconds = std::min(seconds, std::max(kLeastSeconds, 3 * slowest_seconds_));

  worker_->WantBacktraces(is_patient);
  const Step step = worker_->AwaitReply(Encode(request), seconds);
  if (!step.message) {
    Restart();
    if (step.status == report::Status::kTimeout)
      return {.failure = Failure{Failure::Kind::kTimeout, step.fault}};
    return {.failure =
                Failure{Failure::Kind::kCrash, step.fault, programs::GistOfCrash(step.output)}};
  }
  slowest_seconds_ = std::max(slowest_seconds_, step.seconds);
  const ProgramReply reply = DecodeReply(std::get<Served>(*step.message).bytes);
  if (!reply.error.empty()) {
    // After one error of the device, CUDA fails every call of a process.
    if (reply.is_compiled) Restart();
    return {.failure =
                Failure{reply.is_unsupported ? Failure::Kind::kUnsupported : Failure::Kind::kError,
                        Brief(reply.error), programs::GistOfError(Brief(reply.error))}};
  }
  KeepComplaints(step.output);
  Outcome outcome{.has_run = !launcher_.NewJob().topology};
  for (const std::string& result : reply.results) outcome.results.push_back(DecodeNpy(result));
  return outcome;
}

}  // namespace assay::runner
