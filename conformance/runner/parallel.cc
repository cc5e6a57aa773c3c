#include <algorithm>
#include <future>
#include <mutex>
#include <set>

#include "assay/conformance/runner/supervisor.h"

namespace assay::runner {
namespace {

using report::Startup;
using report::Status;

// They rest on timing, or take all of a machine's cores or much of its memory.
bool NeedsTheMachine(const suite::Case& each) {
  return each.level == suite::Level::kFull || each.requirement == "ABI-23" ||
         each.requirement == "ABI-28" || each.id.starts_with("async/") ||
         each.id.starts_with("performance/");
}

// Several supervisors, which the observer hears as one.
class Team {
 public:
  Team(const Config& config, const policy::Profile& profile, const Observer& observer)
      : config_(config), profile_(profile), observer_(observer) {}

  // Returns false if it was interrupted.
  bool Run(const suite::Cases& cases, Settings settings, int64_t jobs) {
    if (cases.empty() || (startup_ && IsUnavailable(*startup_))) return true;
    if (!stop_reason_.empty()) return Skip(cases, stop_reason_);
    settings.jobs = std::min(jobs, std::ssize(cases));
    std::vector<std::future<bool>> runs;
    for (settings.worker = 0; settings.worker < settings.jobs; ++settings.worker) {
      suite::Cases share;
      for (int64_t i = settings.worker; i < std::ssize(cases); i += settings.jobs)
        share.push_back(cases[i]);
      runs.push_back(std::async(std::launch::async,
                                [this, share, settings] { return RunShare(share, settings); }));
    }
    return std::ranges::count_if(runs, [](std::future<bool>& run) { return !run.get(); }) == 0;
  }

 private:
  static bool IsUnavailable(const Startup& startup) {
    return startup.state == Startup::State::kAbsent || startup.state == Startup::State::kBroken;
  }

  bool Skip(const suite::Cases& cases, const std::string& reason) const {
    for (const suite::Case& each : cases)
      observer_.ended({{.id = each.id, .status = Status::kSkipped, .message = reason}});
    return true;
  }

  void End(Ending ending) {
    const report::CaseResult& result = ending.result;
    if (report::IsOutsideAnyCase(result.id) && !reported_.insert(result.id).second) return;
    if (result.id == report::kStartCase || result.id == report::kHealthCase ||
        (result.status == Status::kTimeout && report::IsBasicSmoke(result.id)))
      stop_reason_ = "the run was stopped by " + result.id;
    observer_.ended(std::move(ending));
  }

  bool RunShare(const suite::Cases& cases, const Settings& settings) {
    const auto locked = [this](const auto& function) {
      return [this, function](auto&&... arguments) {
        const std::lock_guard lock(mutex_);
        return function(std::forward<decltype(arguments)>(arguments)...);
      };
    };
    const auto started = [&](const Startup& startup) {
      if (!startup_) {
        observer_.started(startup_.emplace(startup));
      } else if (IsUnavailable(startup) && !IsUnavailable(*startup_)) {
        End({{.id = report::kStartCase,
              .status = Status::kFail,
              .message = "it started once, but not in worker " + std::to_string(settings.worker) +
                         ": " + startup.cause,
              .requirement = "ABI-1"}});
        Skip(cases, "the plugin did not start");
      }
    };
    return Supervise(
        config_, profile_, cases, settings,
        {locked(started), locked(observer_.running),
         locked([&](Ending ending) { End(std::move(ending)); }), locked(observer_.failed),
         locked(observer_.exiting), locked(observer_.exited)});
  }

  const Config& config_;
  const policy::Profile& profile_;
  const Observer& observer_;
  std::mutex mutex_;
  std::optional<Startup> startup_;
  std::set<std::string> reported_;
  std::string stop_reason_;
};

}  // namespace

bool SuperviseInParallel(const Config& config, const policy::Profile& profile,
                         const suite::Cases& cases, const Settings& settings,
                         const Observer& observer) {
  if (settings.jobs == 1 || cases.size() < 2)
    return Supervise(config, profile, cases, settings, observer);
  suite::Cases first;
  suite::Cases shared;
  suite::Cases last;
  for (const suite::Case& each : cases) {
    if (report::IsSmoke(each.id) || first.empty()) {
      first.push_back(each);
    } else if (NeedsTheMachine(each)) {
      last.push_back(each);
    } else {
      shared.push_back(each);
    }
  }
  Team team(config, profile, observer);
  return team.Run(first, settings, 1) && team.Run(shared, settings, settings.jobs) &&
         team.Run(last, settings, 1);
}

}  // namespace assay::runner
