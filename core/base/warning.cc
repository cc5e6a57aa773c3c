#include "assay/core/base/warning.h"

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/base/warning_filter.h"

namespace assay {
namespace {

ASSAY_FLAG(std::string, kWarnings, "warnings", "",
           "Warning filters, such as error,ignore:deprecation");

using Action = WarningFilter::Action;

// Some filters, and the warnings that their `once` has let through, which end with them.
struct FilterSet {
  std::vector<WarningFilter> filters;
  std::set<uint64_t> seen;
};

struct State {
  std::mutex mutex;
  WarningHandler handler;
  std::string variable;  // The text of the flag that set 0 was read from.
  std::map<uint64_t, FilterSet> sets;
  uint64_t next_id = 1;
};

State& GetState() {
  static auto* const state = new State;  // Never destroyed: threads may warn during exit.
  return *state;
}

// The caller holds the lock, for this and the next.
void ReadVariable(State& state) {
  const std::string text = kWarnings.Get();
  if (text == state.variable) return;
  state.sets[0] = {ParseWarningFilters(text, kWarnings.Source())};
  state.variable = text;
}

// Never kOnce.
Action Decide(State& state, const Warning& warning) {
  ReadVariable(state);
  for (auto set = state.sets.rbegin(); set != state.sets.rend(); ++set) {
    auto& [filters, seen] = set->second;
    for (auto filter = filters.rbegin(); filter != filters.rend(); ++filter) {
      if (!filter->Matches(warning)) continue;
      if (filter->action != Action::kOnce) return filter->action;
      const bool is_new = seen.insert(StableHash(warning.category + '\n' + warning.message)).second;
      return is_new ? Action::kAlways : Action::kIgnore;
    }
  }
  return Action::kAlways;
}

uint64_t Add(std::string_view filters) {
  FilterSet set{ParseWarningFilters(filters, "the warning filters")};
  State& state = GetState();
  const std::lock_guard lock(state.mutex);
  state.sets[state.next_id] = std::move(set);
  return state.next_id++;
}

void Raise(const Warning& warning, bool may_fail) {
  std::unique_lock lock(GetState().mutex);
  const Action action = Decide(GetState(), warning);
  const WarningHandler handler = GetState().handler;
  lock.unlock();
  if (action == Action::kIgnore) return;
  if (action == Action::kError && may_fail) {
    Fail(ErrorCode::kFailedPrecondition, "{} [{}, which a warning filter makes an error]",
         warning.message, warning.category);
  }
  if (handler) {
    handler(warning);
  } else {
    std::fputs(fmt::format("assay: warning: {} [{}]\n", Printable(warning.message),
                           Printable(warning.category))
                   .c_str(),
               stderr);
  }
}

}  // namespace

WarningHandler SetWarningHandler(WarningHandler handler) {
  const std::lock_guard lock(GetState().mutex);
  return std::exchange(GetState().handler, std::move(handler));
}

void Warn(const Warning& warning) { Raise(warning, /*may_fail=*/true); }

void AddWarningFilters(std::string_view filters) { Add(filters); }

ScopedWarningFilters::ScopedWarningFilters(std::string_view filters) : id_(Add(filters)) {}

ScopedWarningFilters::~ScopedWarningFilters() {
  const std::lock_guard lock(GetState().mutex);
  GetState().sets.erase(id_);
}

void internal::WarnWithoutFailing(const Warning& warning) noexcept {
  try {
    Raise(warning, /*may_fail=*/false);
  } catch (...) {  // NOLINT(bugprone-empty-catch): there is nowhere to send a handler's exception.
  }
}

void internal::CheckSettings() {
  ListFlags();
  const std::lock_guard lock(GetState().mutex);
  ReadVariable(GetState());
}

}  // namespace assay
