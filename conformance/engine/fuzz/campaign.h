// What the workers of one search share: the clock, the memory, and the way to the report. Any
// thread may call it.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "assay/conformance/engine/fuzz/memory.h"
#include "assay/conformance/engine/fuzz/search.h"
#include "assay/conformance/runner/remote_backend.h"

namespace assay::engine {

class Campaign {
 public:
  using Clock = std::chrono::steady_clock;
  static double SecondsSince(Clock::time_point start);

  Campaign(const Search& search, uint64_t seed, const policy::Profile& profile,
           const runner::Observer& observer);

  const policy::Profile& profile() const { return profiles_[0]; }

  bool IsOver() const { return is_stopped_ || Seconds() >= search_.seconds; }
  void Stop() { is_stopped_ = true; }

  // No other round of any shard has this number.
  int64_t StartRound();
  void EndRound(int64_t programs, const std::set<ElementType>& missing_types);

  // Whether a program has a known trigger, and the chance that it should therefore not run.
  std::optional<double> ChanceToSkip(const programs::Traits& traits);
  void CountRun(const programs::Traits& traits);
  void CountFailure(const programs::Traits& traits);

  bool HasSeen(const std::string& gist);
  bool HasSeen(const programs::Finding& finding);
  // Reports it, if it is the first with its signature, and says whether it was. `traits` are those
  // of the program before it was shrunk.
  bool Add(const programs::Finding& finding, const programs::Traits& traits,
           const std::string& plugin);
  // Lines that the plugin wrote for valid programs. They go to the search's own case.
  void AddComplaints(const std::string& lines);
  // Stops the search too.
  void AddStartFailure(const runner::StartFailure& failure);

  void Save();
  // Ends the case report::kSearchCase.
  void Finish();

 private:
  double Seconds() const { return earlier_seconds_ + SecondsSince(start_); }
  std::string Progress() const;

  const Search& search_;
  const std::vector<policy::Profile> profiles_;
  const runner::Observer& observer_;
  const Clock::time_point start_ = Clock::now();
  std::atomic<bool> is_stopped_ = false;
  std::recursive_mutex mutex_;  // For the observer too.
  std::string complaints_;
  FuzzMemory memory_;
  const double earlier_seconds_;  // Of the run that this one resumes.
};

}  // namespace assay::engine
