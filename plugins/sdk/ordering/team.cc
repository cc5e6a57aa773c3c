#include "assay/plugins/sdk/ordering/team.h"

#include "assay/core/base/fail.h"
#include "assay/plugins/sdk/ordering/exit_guard.h"

namespace assay::sdk {

void Team::Post(const Route& route, Parcel parcel) {
  const std::lock_guard lock(mutex_);
  parcels_[route].push_back(std::move(parcel));
  Member& receiver = members_[route.to];
  if (receiver.awaited == route) receiver.changed.notify_one();
}

bool Team::HasParcel(const Route& route) const {
  const auto found = parcels_.find(route);
  return found != parcels_.end() && !found->second.empty();
}

bool Team::WaitsInCircle(int64_t process) const {
  int64_t at = process;
  for (size_t step = 0; step < members_.size(); ++step) {
    const std::optional<Route>& awaited = members_[at].awaited;
    if (!awaited || HasParcel(*awaited) || members_[awaited->from].has_left) return false;
    at = awaited->from;
    if (at == process) return true;
  }
  return false;
}

Team::Parcel Team::Take(const Route& route) {
  std::unique_lock lock(mutex_);
  Member& receiver = members_[route.to];
  const Member& sender = members_[route.from];
  receiver.awaited = route;
  while (!HasParcel(route)) {
    if (sender.outcome) throw Error(*sender.outcome);
    if (sender.has_left || WaitsInCircle(route.to)) {
      Fail(ErrorCode::kFailedPrecondition,
           "process {} waits for an array from process {}, which {}; they do not run the same "
           "collectives and transfers in the same order",
           route.to, route.from, sender.has_left ? "has ended" : "in turn waits for it");
    }
    receiver.changed.wait_for(lock, ExitGuard::kPollingInterval);
    ExitGuard::Check();
  }
  receiver.awaited.reset();
  std::deque<Parcel>& waiting = parcels_[route];
  Parcel parcel = std::move(waiting.front());
  waiting.pop_front();
  return parcel;
}

void Team::Leave(int64_t process, const Outcome& outcome) {
  const std::lock_guard lock(mutex_);
  members_[process].has_left = true;
  members_[process].outcome = outcome;
  members_[process].awaited.reset();
  for (Member& member : members_) {
    if (member.awaited && member.awaited->from == process) member.changed.notify_one();
  }
}

}  // namespace assay::sdk
