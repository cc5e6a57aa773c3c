#include "assay/conformance/engine/fuzz/search.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "assay/conformance/engine/fuzz/memory.h"
#include "assay/conformance/programs/generate/generate.h"
#include "assay/conformance/runner/generated.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

using programs::Candidate;
using programs::Failure;

// The most of the time that goes on failures which look like known ones. Some of them are not, and
// the others teach it what to skip.
constexpr double kShareForRepeats = 0.15;

// The workers' threads share it. All of its state is under its mutex.
class Campaign {
 public:
  Campaign(const Search& search, const Config& config, const policy::Profile& profile,
           const runner::Settings& settings, const runner::Observer& observer)
      : search_(search),
        config_(config),
        profiles_(profile.WithShipped()),
        settings_(settings),
        observer_(observer),
        memory_(search.resume ? FuzzMemory::Load(search.memory_path) : FuzzMemory()),
        earlier_seconds_(memory_.seconds) {}

  bool Run() {
    Save();
    std::vector<std::future<void>> workers;
    for (int64_t i = 0; i < settings_.jobs; ++i)
      workers.push_back(std::async(std::launch::async, [this, i] { Work(i); }));
    for (std::future<void>& worker : workers) worker.wait();
    Save();
    for (std::future<void>& worker : workers) worker.get();
    if (runner::Interrupted()) return false;
    report::CaseResult result{.id = report::kSearchCase, .seconds = Seconds(), .note = Progress()};
    if (memory_.programs == 0) {
      result.status = report::Status::kFail;
      result.message = "no program was judged";
    }
    observer_.ended({result});
    return true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  static double Since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  }
  double Seconds() const { return earlier_seconds_ + Since(start_); }
  bool IsOver() const { return is_stopped_ || Seconds() >= search_.seconds; }

  std::string Progress() const {
    return fmt::format("{} in {:.0f} s, {:.0f} a second, and {}",
                       Count(memory_.programs, "program"), Seconds(),
                       static_cast<double>(memory_.programs) / Seconds(),
                       Count(std::ssize(memory_.signatures), "finding"));
  }

  void Save() {
    memory_.seconds = last_saved_ = Seconds();
    if (!search_.memory_path.empty()) memory_.Save(search_.memory_path);
  }

  void Work(int64_t number) {
    runner::Settings settings = settings_;
    settings.worker = number;
    try {
      const runner::Launcher launcher(config_, settings);
      runner::RemoteBackend backend(launcher);
      programs::Examiner examiner(backend, settings.timeout_seconds);
      do {
        RunRound(examiner, backend);
      } while (!IsOver());
    } catch (const runner::StartFailure& failure) {
      const std::lock_guard lock(mutex_);
      if (!is_stopped_.exchange(true))
        observer_.ended({{.id = report::kStartCase,
                          .status = failure.step.status,
                          .message = failure.step.fault,
                          .requirement = "ABI-1"}});
    } catch (const runner::Interruption&) {
      is_stopped_ = true;
    } catch (...) {
      is_stopped_ = true;
      throw;
    }
  }

  struct Round {
    std::vector<Candidate> fresh;
    std::vector<std::pair<Candidate, std::vector<std::string>>>
        doubtful;  // With the triggers that each has.
  };

  // A round's programs depend only on the seed and its number, but for those that are skipped.
  Round Draw(const programs::Examiner& examiner) {
    std::unique_lock lock(mutex_);
    const int64_t number = memory_.rounds++ * search_.part.count + search_.part.index;
    // Small modules are kept up too, as a program alone may be compiled differently.
    const int64_t count = number % 8 == 0 ? 4 : module_size_;
    lock.unlock();
    programs::Inputs random(suite::CaseSeed(settings_.seed, fmt::format("fuzz {}", number)));
    Round round;
    for (int64_t draws = 0; draws < 4 * count && std::ssize(round.fresh) < count; ++draws) {
      Candidate candidate = programs::Generate(random);
      const double luck = static_cast<double>(random.Integer(0, 999)) / 1000;
      const programs::Traits traits = FuzzMemory::TraitsOf(candidate);
      lock.lock();
      const std::vector<std::string> triggers = memory_.TriggersIn(traits);
      double chance_to_skip = 0;
      for (const std::string& key : triggers)
        chance_to_skip = std::max(chance_to_skip, memory_.triggers[key].ChanceToSkip());
      lock.unlock();
      if (luck < chance_to_skip || examiner.NeedsMissingType(candidate.problem)) continue;
      if (chance_to_skip > 0.5) {
        round.doubtful.emplace_back(std::move(candidate), triggers);
      } else {
        round.fresh.push_back(std::move(candidate));
        Tell(triggers, /*runs=*/1, /*failures=*/0);
      }
    }
    return round;
  }

  void Tell(const std::vector<std::string>& triggers, int64_t runs, int64_t failures) {
    const std::lock_guard lock(mutex_);
    for (const std::string& key : triggers) {
      memory_.triggers[key].runs += runs;
      memory_.triggers[key].failures += failures;
    }
  }

  bool HasTimeForRepeats() {
    const std::lock_guard lock(mutex_);
    return repeat_seconds_ < kShareForRepeats * Since(start_) * static_cast<double>(settings_.jobs);
  }

  bool IsNews(const Failure& failure) {
    const std::lock_guard lock(mutex_);
    return !memory_.gists.contains(failure.gist);
  }

  void RunRound(programs::Examiner& examiner, const runner::RemoteBackend& backend) {
    const int64_t passed_before = examiner.programs_passed();
    const Round round = Draw(examiner);
    std::vector<const Candidate*> group;
    for (const Candidate& candidate : round.fresh) group.push_back(&candidate);
    const bool follows_repeats = HasTimeForRepeats();
    bool is_split = false;
    bool is_repeat = false;
    const Clock::time_point start = Clock::now();
    std::vector<programs::Suspect> suspects = examiner.Sift(group, [&](const Failure& failure) {
      is_split = true;
      is_repeat |= !IsNews(failure);
      return !IsOver() && (follows_repeats || IsNews(failure));
    });
    if (is_repeat && follows_repeats) Charge(start);
    for (const auto& [candidate, triggers] : round.doubtful) {
      Tell(triggers, /*runs=*/1, /*failures=*/0);
      std::ranges::move(examiner.Sift(std::array{&candidate}), std::back_inserter(suspects));
    }
    for (const programs::Suspect& suspect : suspects) Follow(examiner, backend, suspect);

    const std::lock_guard lock(mutex_);
    module_size_ = std::clamp<int64_t>(module_size_ + (is_split ? -3 : 1), 6, 40);
    memory_.programs += examiner.programs_passed() - passed_before + std::ssize(suspects);
    for (const ElementType type : examiner.missing_types()) {
      const report::CaseResult result = runner::MissingTypeResult(type, profiles_);
      if (memory_.signatures.insert(result.id).second) observer_.ended({result});
    }
    if (Seconds() > last_saved_ + 5) Save();
    observer_.advanced(Seconds() / search_.seconds);
    observer_.running(Progress());
  }

  void Charge(Clock::time_point start) {
    const std::lock_guard lock(mutex_);
    repeat_seconds_ += Since(start);
  }

  void Follow(programs::Examiner& examiner, const runner::RemoteBackend& backend,
              const programs::Suspect& suspect) {
    const programs::Traits traits = FuzzMemory::TraitsOf(suspect.candidate);
    std::unique_lock lock(mutex_);
    const std::vector<std::string> triggers = memory_.TriggersIn(traits);
    lock.unlock();
    Tell(triggers, /*runs=*/0, /*failures=*/1);
    const bool looks_known =
        suspect.failure.gist.empty() ? !triggers.empty() : !IsNews(suspect.failure);
    if (looks_known && (IsOver() || !HasTimeForRepeats())) return;

    const Clock::time_point start = Clock::now();
    const std::optional<programs::Finding> finding =
        examiner.Explain(suspect, [&](const std::string& signature, const Candidate& shrunk) {
          const std::lock_guard known_lock(mutex_);
          return memory_.triggers.contains(FuzzMemory::KeyOf(signature, shrunk));
        });
    if (!finding) return;
    lock.lock();
    if (!finding->is_flaky)
      memory_.Learn(*finding, traits);
    if (!suspect.failure.gist.empty()) memory_.gists.insert(suspect.failure.gist);
    if (!memory_.signatures.insert(finding->signature).second) {
      repeat_seconds_ += Since(start);
      return;
    }
    const runner::Cause cause = runner::CauseOf(*finding, profiles_);
    observer_.ended({.result = cause.result, .causes = {cause}, .plugin = backend.plugin()});
    Save();
  }

  const Search& search_;
  const Config& config_;
  const std::vector<policy::Profile> profiles_;
  const runner::Settings& settings_;
  const runner::Observer& observer_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  FuzzMemory memory_;
  const double earlier_seconds_;
  double last_saved_ = 0;
  double repeat_seconds_ = 0;
  int64_t module_size_ = 12;  // It falls while modules often have to be split.
  std::atomic<bool> is_stopped_ = false;
};

}  // namespace

bool RunSearch(const Search& search, const Config& config, const policy::Profile& profile,
               const runner::Settings& settings, const runner::Observer& observer) {
  return Campaign(search, config, profile, settings, observer).Run();
}

}  // namespace assay::engine
