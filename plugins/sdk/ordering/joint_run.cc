#include "assay/plugins/sdk/ordering/joint_run.h"

#include <algorithm>

#include "assay/plugins/sdk/ordering/exit_guard.h"

namespace assay::sdk {

JointRun::~JointRun() {
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (job) job->End(Error(ErrorCode::kCancelled, "the run was not launched on all its devices"));
  }
}

Stream::Execution JointRun::Add(size_t number, std::shared_ptr<Stream> stream,
                                std::shared_ptr<const ProcessProgram> program,
                                std::vector<ContentsPtr> arguments, HostLink host) {
  ExitGuard::WatchThisThread();
  const auto job =
      std::make_shared<Job>(std::move(stream), std::move(program), std::move(arguments));
  job->process = std::make_unique<Process>(team_, static_cast<int64_t>(number), std::move(host));
  jobs_[number] = job;
  return job->execution;
}

bool JointRun::is_complete() const { return std::ranges::count(jobs_, nullptr) == 0; }

// Every thread takes them in one order, so no two each hold what the other waits for.
void JointRun::TakePlaces() {
  std::vector<std::shared_ptr<Job>> ordered = jobs_;
  std::ranges::sort(ordered, {}, [](const std::shared_ptr<Job>& job) { return job->stream.get(); });
  for (const std::shared_ptr<Job>& job : ordered) {
    job->stream->TakePlace();
    job->has_place = true;
  }
}

void JointRun::Start() {
  std::vector<std::shared_ptr<Event>> inputs;
  for (const std::shared_ptr<Job>& job : jobs_)
    std::ranges::move(job->PendingInputs(), std::back_inserter(inputs));
  WhenAll(std::move(inputs), [jobs = std::exchange(jobs_, {})](const Outcome& outcome) {
    static auto* const joining = new std::mutex;
    const std::lock_guard lock(*joining);
    for (const std::shared_ptr<Job>& job : jobs) job->stream->Enqueue(job, outcome);
  });
}

}  // namespace assay::sdk
