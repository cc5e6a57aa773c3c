#include "assay/conformance/runner/remote_backend.h"

#include <algorithm>
#include <cstring>

#include "assay/conformance/report/log.h"
#include "assay/conformance/runner/program_server.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/text/printer.h"

namespace assay::runner {
namespace {

using programs::Failure;

// Compilers keep something of every program, and would fill the memory in the end.
constexpr int64_t kMostCompiles = 500;

// Uploads go in lots of this size, and a window that has grown larger is closed after use.
constexpr size_t kUsualWindow = size_t{16} << 20;

// An error may quote the whole program.
std::string Brief(const std::string& message) {
  constexpr size_t kLongest = 1500;
  return Printable(message.size() <= kLongest ? message : message.substr(0, kLongest) + "...");
}

}  // namespace

void RemoteBackend::Restart() {
  worker_.reset();
  compiles_ = 0;
  recurring_.clear();
  kept_.clear();
}

int64_t RemoteBackend::DeviceCount() {
  if (devices_ == 0) Start();
  return devices_;
}

void RemoteBackend::Start() {
  Job job = launcher_.NewJob();
  job.cases = {{"programs", {kServerRecipe}}};
  std::unique_ptr<Worker> worker = launcher_.Launch(job);
  Step step = worker->AwaitStart();
  if (step.message) {
    const auto startup = std::get<report::Startup>(*step.message);
    plugin_ = startup.plugin;
    devices_ = only_compiles_ ? 1 : std::ssize(startup.devices);
    step = startup.state == report::Startup::State::kReady
               ? worker->AwaitReply(std::nullopt, job.timeout_seconds)
               : Step{.status = report::Status::kFail,
                      .fault = "it started once, but not again: " + startup.cause};
  }
  if (!step.message) throw StartFailure{step};
  worker_ = std::move(worker);
}

void RemoteBackend::KeepComplaints(const std::string& output) {
  for (const report::LogLine& line : report::DigestLog(output)) {
    if (line.level >= report::LogLevel::kWarning && complaints_.size() < kMostOutput)
      complaints_ += line.text + "\n";
  }
}

programs::Backend::Outcome RemoteBackend::Run(const programs::Problem& problem, bool is_patient) {
  SharedArrays inputs;
  for (const HostArray& input : problem.inputs) inputs.push_back(Share(AliasOf(input)));
  const bool is_spread = ir::Grid::Of(problem.module).size() > 1;
  Execution run = Execute(ir::Print(problem.module), inputs,
                          {.is_patient = is_patient, .is_spread = is_spread});
  Outcome outcome{.failure = std::move(run.failure), .has_run = run.has_run};
  const size_t count = is_spread ? problem.main().body.results.size() : run.results.size();
  for (size_t i = 0; i < run.results.size(); ++i) {
    if (i >= count && i % count == 0) outcome.other_versions.emplace_back();
    (i < count ? outcome.results : outcome.other_versions.back()).push_back(*run.results[i]);
  }
  return outcome;
}

models::Machine::Execution RemoteBackend::Execute(std::string_view code, const SharedArrays& inputs,
                                                  Manner manner) {
  if (compiles_ >= kMostCompiles) Restart();
  if (!worker_) Start();
  if (!manner.recurs || recurring_.insert(StableHash(code)).second) ++compiles_;
  ProgramRequest request{.recurs = manner.recurs, .is_spread = manner.is_spread};
  std::erase_if(kept_, [&](const auto& entry) {
    const bool is_dropped = !manner.recurs || entry.second.array.expired();
    if (is_dropped) request.dropped.push_back(entry.second.number);
    return is_dropped;
  });

  std::vector<uint64_t> numbers;
  SharedArrays uploads;
  size_t bytes = 0;
  for (const SharedArray& input : only_compiles_ ? SharedArrays() : inputs) {
    if (const auto found = kept_.find(input.get()); found != kept_.end()) {
      numbers.push_back(found->second.number);
      continue;
    }
    if (!manner.is_spread && bytes > 0 && bytes + input->bytes().size() > kUsualWindow) {
      Execution lot = Exchange(request, "", std::exchange(uploads, {}), manner.is_patient);
      if (lot.failure) return lot;
      request.dropped.clear();
      bytes = 0;
    }
    numbers.push_back(next_number_ + uploads.size());
    uploads.push_back(input);
    bytes += input->bytes().size();
    if (manner.recurs) kept_[input.get()] = {input, numbers.back()};
  }
  request.inputs = std::move(numbers);
  Execution run = Exchange(std::move(request), code, uploads, manner.is_patient);
  for (const SharedArray& result : manner.recurs ? run.results : SharedArrays())
    kept_[result.get()] = {result, next_number_++};
  return run;
}

models::Machine::Execution RemoteBackend::Exchange(ProgramRequest request, std::string_view code,
                                                   const SharedArrays& uploads, bool is_patient) {
  constexpr double kLeastSeconds = 3;
  size_t bytes = RoomFor(code.size());
  for (const SharedArray& upload : uploads) bytes += RoomFor(upload->bytes().size());
  std::byte* place = worker_->window().Open(bytes).data();
  std::memcpy(place, code.data(), code.size());
  place += RoomFor(code.size());
  for (const SharedArray& upload : uploads) {
    request.uploads.push_back(upload->type());
    std::memcpy(place, upload->bytes().data(), upload->bytes().size());
    place += RoomFor(upload->bytes().size());
  }
  request.code_bytes = code.size();
  request.next_number = std::exchange(next_number_, next_number_ + uploads.size());

  double seconds = timeout_seconds_;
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
    kept_.clear();
    return {.failure =
                Failure{reply.is_unsupported ? Failure::Kind::kUnsupported : Failure::Kind::kError,
                        Brief(reply.error), programs::GistOfError(Brief(reply.error))}};
  }
  if (!step.output.empty()) KeepComplaints(step.output);
  if (std::optional<SharedArrays> results = TakeResults(reply))
    return {.results = std::move(*results), .has_run = !only_compiles_};
  Restart();
  return {.failure = Failure::OfWrongTypes()};
}

// Nothing if the plugin has damaged the reply.
std::optional<SharedArrays> RemoteBackend::TakeResults(const ProgramReply& reply) {
  Window& window = worker_->window();
  SharedArrays results;
  size_t end = 0;
  for (const ArrayType& type : reply.results) {
    if (static_cast<size_t>(type.element) >= kAllElementTypes.size()) return std::nullopt;
    const size_t start = std::exchange(end, end + RoomFor(type.bytes()));
    if (end < start || end > window.size()) return std::nullopt;
    HostArray result(type);
    std::memcpy(result.bytes().data(), window.Open(end).data() + start, type.bytes());
    results.push_back(Share(std::move(result)));
  }
  if (window.size() > 2 * kUsualWindow) window.Close();
  return results;
}

}  // namespace assay::runner
