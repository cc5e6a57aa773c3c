// The processes of one run of a program, and the arrays on their way between them. A transport
// between hosts would go behind this class.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "assay/plugins/sdk/backend.h"
#include "assay/plugins/sdk/ordering/event.h"

namespace assay::sdk {

// Any thread may call any method. No process waits for ever: Take throws instead.
class Team {
 public:
  // An array whose data is there. Nothing writes to memory that a parcel shares.
  struct Parcel {
    std::shared_ptr<Device> device;
    std::shared_ptr<Memory> memory;
    size_t bytes;
  };
  // The parcels of one route arrive in order.
  struct Route {
    int64_t lane;
    int64_t from;
    int64_t to;

    auto operator<=>(const Route&) const = default;
  };

  explicit Team(size_t size) : members_(size) {}

  // It does not wait.
  void Post(const Route& route, Parcel parcel);

  // Throws the sender's error if that has left with one. Throws too if the sender has left without
  // posting, or waits in a circle for the receiver.
  Parcel Take(const Route& route);

  // A process calls it when its run ends.
  void Leave(int64_t process, const Outcome& outcome);

 private:
  struct Member {
    std::condition_variable changed;
    std::optional<Route> awaited;
    bool has_left = false;
    Outcome outcome;
  };

  bool HasParcel(const Route& route) const;
  bool WaitsInCircle(int64_t process) const;

  std::mutex mutex_;
  std::vector<Member> members_;
  std::map<Route, std::deque<Parcel>> parcels_;
};

}  // namespace assay::sdk
