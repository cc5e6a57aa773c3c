// Programs that talk to other devices, or to the host. Only Assay's own compiler makes them.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "assay/core/base/array.h"
#include "assay/plugins/sdk/ordering/team.h"
#include "assay/plugins/sdk/program.h"

namespace assay::sdk {

// What the host has attached to a run for its custom calls, by the id of its type.
using UserData = std::map<int64_t, void*>;

// The host's side of one process. The functions block, and may throw.
struct HostLink {
  std::function<void(int64_t channel, HostArray array)> send;
  std::function<HostArray(int64_t channel, const ArrayType& type)> receive;
  UserData user_data;
};

// One device's part in a run.
struct Process {
  std::shared_ptr<Team> team;
  int64_t number;
  HostLink host;
};

class ProcessProgram : public Program {
 public:
  using Program::Program;

  // If not, Run does as well as RunAs.
  virtual bool communicates() const = 0;
  virtual Memories RunAs(const Process& process, Memories arguments) const = 0;
};

}  // namespace assay::sdk
