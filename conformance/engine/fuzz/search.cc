#include "assay/conformance/engine/fuzz/search.h"

#include <algorithm>
#include <array>
#include <future>

#include "assay/conformance/engine/fuzz/campaign.h"
#include "assay/conformance/engine/fuzz/novelty.h"
#include "assay/conformance/programs/generate/spread.h"
#include "assay/conformance/runner/remote_backend.h"
#include "assay/core/base/fail.h"

namespace assay::engine {
namespace {

using programs::Candidate;
using programs::Failure;

// Shares of a worker's time. The second goes on failures that look like known ones: some of those
// are not, and the others teach it what to skip.
constexpr double kShareForDrawing = 0.12;
constexpr double kShareForRepeats = 0.15;

constexpr size_t kMostDrawsForEachRun = 8;
// Of the rounds on a config with several devices, those whose programs are for several.
constexpr double kShareSpread = 0.5;

// One worker's part of a search.
class Searcher {
 public:
  Searcher(Campaign& campaign, const Config& config, const runner::Settings& settings)
      : campaign_(campaign),
        seed_(settings.seed),
        launcher_(config, settings),
        backend_(launcher_),
        examiner_(backend_, settings.timeout_seconds / 2, campaign.profile().may_drop_windows()) {}

  void RunRound() {
    const int64_t passed_before = examiner_.programs_passed();
    const std::vector<Candidate> candidates = Draw(campaign_.StartRound());
    // Those that are likely to fail run alone, so that they do not take the others with them.
    std::vector<programs::Suspect> suspects;
    std::vector<const Candidate*> together;
    for (const Candidate& candidate : candidates) {
      const programs::Traits traits = FuzzMemory::TraitsOf(candidate);
      if (campaign_.ChanceToSkip(traits) > 0.5) {
        std::ranges::move(examiner_.Sift(std::array{&candidate}), std::back_inserter(suspects));
      } else {
        together.push_back(&candidate);
      }
      campaign_.CountRun(traits);
    }
    std::ranges::move(Sift(together), std::back_inserter(suspects));
    for (const programs::Suspect& suspect : suspects) Follow(suspect);
    campaign_.AddComplaints(backend_.TakeComplaints());
    campaign_.EndRound(examiner_.programs_passed() - passed_before + std::ssize(suspects),
                       examiner_.missing_types());
  }

 private:
  using Clock = Campaign::Clock;

  bool HasTimeFor(double seconds_spent, double share) const {
    return seconds_spent < share * Campaign::SecondsSince(start_);
  }

  std::vector<Candidate> Draw(int64_t round) {
    const Clock::time_point start = Clock::now();
    programs::Inputs random(suite::CaseSeed(seed_, fmt::format("fuzz {}", round)));
    // Small modules are kept up too, as a program may be compiled differently by itself.
    const size_t count = random.Chance(0.1) ? 3 : module_size_;
    // The programs of a round share a module, so they are spread alike.
    std::optional<programs::Spread> spread;
    if (const int64_t devices = backend_.DeviceCount(); devices > 1 && random.Chance(kShareSpread))
      spread = programs::Spread::Draw(random, devices);
    std::vector<Candidate> drawn;
    for (size_t draws = 0; draws < kMostDrawsForEachRun * count; ++draws) {
      if (drawn.size() >= count &&
          !HasTimeFor(drawing_seconds_ + Campaign::SecondsSince(start), kShareForDrawing))
        break;
      Candidate candidate = spread ? programs::GenerateSpread(random, *spread)
                                   : programs::Generate(random, {.may_be_huge = draws < count});
      const bool is_skipped =
          random.Chance(campaign_.ChanceToSkip(FuzzMemory::TraitsOf(candidate)).value_or(0));
      if (!is_skipped && !examiner_.NeedsMissingType(candidate.problem))
        drawn.push_back(std::move(candidate));
    }
    std::vector<Candidate> chosen;
    for (const size_t place : novelty_.Choose(drawn, count))
      chosen.push_back(std::move(drawn[place]));
    drawing_seconds_ += Campaign::SecondsSince(start);
    return chosen;
  }

  std::vector<programs::Suspect> Sift(const std::vector<const Candidate*>& candidates) {
    const bool follows_repeats = HasTimeFor(repeat_seconds_, kShareForRepeats);
    std::optional<Clock::time_point> first_repeat;
    bool is_split = false;
    std::vector<programs::Suspect> suspects =
        examiner_.Sift(candidates, [&](const Failure& failure) {
          const bool is_repeat = campaign_.HasSeen(failure.gist);
          if (is_repeat && !first_repeat) first_repeat = Clock::now();
          is_split = true;
          return follows_repeats || !is_repeat;
        });
    if (first_repeat) repeat_seconds_ += Campaign::SecondsSince(*first_repeat);
    module_size_ = std::clamp<size_t>(is_split ? module_size_ - 3 : module_size_ + 1, 6, 24);
    return suspects;
  }

  void Follow(const programs::Suspect& suspect) {
    const programs::Traits traits = FuzzMemory::TraitsOf(suspect.candidate);
    const std::string& gist = suspect.failure.gist;
    const bool looks_known =
        gist.empty() ? campaign_.ChanceToSkip(traits).has_value() : campaign_.HasSeen(gist);
    campaign_.CountFailure(traits);
    if (looks_known && (campaign_.IsOver() || !HasTimeFor(repeat_seconds_, kShareForRepeats)))
      return;
    const Clock::time_point start = Clock::now();
    const std::optional<programs::Finding> finding = examiner_.Explain(
        suspect, [&](const programs::Finding& so_far) { return campaign_.HasSeen(so_far); });
    const bool is_new = finding && campaign_.Add(*finding, traits, backend_.plugin());
    if (looks_known && !is_new) repeat_seconds_ += Campaign::SecondsSince(start);
  }

  Campaign& campaign_;
  uint64_t seed_;
  runner::Launcher launcher_;
  runner::RemoteBackend backend_;
  programs::Examiner examiner_;
  Novelty novelty_;
  Clock::time_point start_ = Clock::now();
  double drawing_seconds_ = 0;
  double repeat_seconds_ = 0;
  size_t module_size_ = 12;  // It falls while modules often have to be split.
};

void SearchUntilOver(Campaign& campaign, const Config& config, const runner::Settings& settings) {
  try {
    Searcher searcher(campaign, config, settings);
    do {
      searcher.RunRound();
    } while (!campaign.IsOver());
  } catch (const runner::StartFailure& failure) {
    campaign.AddStartFailure(failure);
  } catch (const runner::Interruption&) {
    campaign.Stop();
  } catch (...) {
    campaign.Stop();
    throw;
  }
}

}  // namespace

bool RunSearch(const Search& search, const Config& config, const policy::Profile& profile,
               const runner::Settings& settings, const runner::Observer& observer) {
  Campaign campaign(search, settings.seed, profile, observer);
  std::vector<std::future<void>> workers;
  for (runner::Settings own = settings; own.worker < settings.jobs; ++own.worker)
    workers.push_back(
        std::async(std::launch::async, [&, own] { SearchUntilOver(campaign, config, own); }));
  for (const std::future<void>& worker : workers) worker.wait();
  campaign.Save();
  for (std::future<void>& worker : workers) worker.get();
  if (runner::Interrupted()) return false;
  campaign.Finish();
  return true;
}

}  // namespace assay::engine
