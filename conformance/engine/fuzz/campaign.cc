#include "assay/conformance/engine/fuzz/campaign.h"

#include <algorithm>

#include "assay/conformance/report/log.h"
#include "assay/conformance/runner/generated.h"
#include "assay/conformance/runner/verdict.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {

double Campaign::SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Campaign::Campaign(const Search& search, uint64_t seed, const policy::Profile& profile,
                   const runner::Observer& observer)
    : search_(search),
      profiles_(profile.WithShipped()),
      observer_(observer),
      memory_(FuzzMemory::Load(
          search.memory_path,
          fmt::format("seed {}, shard {}/{}", seed, search.part.index, search.part.count))),
      earlier_seconds_(memory_.seconds) {
  Save();
}

int64_t Campaign::StartRound() {
  const std::lock_guard lock(mutex_);
  return memory_.rounds++ * search_.part.count + search_.part.index;
}

void Campaign::EndRound(int64_t programs, const std::set<ElementType>& missing_types) {
  constexpr double kSecondsBetweenSaves = 2;
  const std::lock_guard lock(mutex_);
  memory_.programs += programs;
  for (const ElementType type : missing_types) {
    const report::CaseResult result = runner::MissingTypeResult(type, profiles_);
    if (memory_.signatures.insert(result.id).second) observer_.ended({result});
  }
  if (Seconds() > memory_.seconds + kSecondsBetweenSaves) Save();
  observer_.advanced(Seconds() / search_.seconds);
  observer_.running(Progress());
}

std::optional<double> Campaign::ChanceToSkip(const programs::Traits& traits) {
  const std::lock_guard lock(mutex_);
  std::optional<double> chance;
  for (const FuzzMemory::Trigger* trigger : memory_.TriggersIn(traits))
    chance = std::max(chance.value_or(0), trigger->ChanceToSkip());
  return chance;
}

void Campaign::CountRun(const programs::Traits& traits) {
  const std::lock_guard lock(mutex_);
  for (FuzzMemory::Trigger* trigger : memory_.TriggersIn(traits)) ++trigger->runs;
}

void Campaign::CountFailure(const programs::Traits& traits) {
  const std::lock_guard lock(mutex_);
  for (FuzzMemory::Trigger* trigger : memory_.TriggersIn(traits)) ++trigger->failures;
}

bool Campaign::HasSeen(const std::string& gist) {
  const std::lock_guard lock(mutex_);
  return memory_.gists.contains(gist);
}

bool Campaign::HasSeen(const programs::Finding& finding) {
  const std::lock_guard lock(mutex_);
  return memory_.triggers.contains(finding.Key());
}

bool Campaign::Add(const programs::Finding& finding, const programs::Traits& traits,
                   const std::string& plugin) {
  const std::lock_guard lock(mutex_);
  if (!finding.is_flaky) memory_.Learn(finding, traits);
  if (const std::string& gist = finding.shrunk.failure.gist; !gist.empty())
    memory_.gists.insert(gist);
  if (memory_.signatures.contains(finding.signature)) return false;
  const runner::Cause cause = runner::CauseOf(finding, profiles_);
  observer_.ended({.result = cause.result, .causes = {cause}, .plugin = plugin});
  // Only now, so that a resumed search does not pass over what the journal lacks.
  memory_.signatures.insert(finding.signature);
  Save();
  return true;
}

void Campaign::AddComplaints(const std::string& lines) {
  const std::lock_guard lock(mutex_);
  if (complaints_.size() < runner::kMostOutput) complaints_ += lines;
}

void Campaign::AddStartFailure(const runner::StartFailure& failure) {
  const std::lock_guard lock(mutex_);
  if (is_stopped_.exchange(true)) return;
  observer_.ended({failure.Result()});
}

void Campaign::Save() {
  const std::lock_guard lock(mutex_);
  memory_.seconds = Seconds();
  if (!search_.memory_path.empty()) memory_.Save(search_.memory_path);
}

void Campaign::Finish() {
  report::CaseResult result{.id = report::kSearchCase};
  if (!complaints_.empty()) {
    const runner::CaseEnd end{.failures =
                                  "the plugin wrote:\n" + Describe(report::DigestLog(complaints_))};
    result = runner::JudgeCase({.id = report::kSearchCase, .requirement = "WARN-6"},
                               {.message = end, .output = complaints_}, profiles_);
  }
  result.seconds = Seconds();
  result.note = Progress();
  if (memory_.programs == 0) {
    result.status = report::Status::kFail;
    result.message = "no program was judged";
  }
  observer_.ended({result});
}

std::string Campaign::Progress() const {
  return fmt::format("{} in {:.0f} s, {:.0f} a second, and {}", Count(memory_.programs, "program"),
                     Seconds(), static_cast<double>(memory_.programs) / Seconds(),
                     Count(std::ssize(memory_.signatures), "finding"));
}

}  // namespace assay::engine
