// A program for several processes, or one that talks to the host, run as if it were an ordinary
// one.
#pragma once

#include <vector>

#include "assay/conformance/suites/host_relay.h"
#include "assay/core/ir/collectives.h"
#include "assay/core/ir/sharding/sharding.h"

namespace assay::suite {

using Results = std::vector<HostArray>;

// The first of the devices. Throws UNIMPLEMENTED if there are too few.
std::vector<Device> FirstDevices(const std::vector<Device>& devices, int64_t count);

class SpreadProgram {
 public:
  static bool IsNeededFor(const ir::Module& module);

  // It takes the first of the devices, as many as its grid has.
  SpreadProgram(const ir::Module& module, const std::vector<Device>& devices);

  // Every replica gets the same inputs, and each partition its tiles of them. The devices then hold
  // several copies of most results. This gives the whole results once for each way in which those
  // differ, and every version must be right.
  std::vector<Results> Run(const std::vector<HostArray>& inputs) const;

 private:
  HostArray Assemble(size_t result, const std::vector<Results>& outputs, int64_t preferred) const;

  ir::Grid grid_;
  std::vector<ir::Sharding> parameters_;
  std::vector<ir::Sharding> results_;
  std::vector<ArrayType> result_types_;
  HostRelay::Channels channels_;
  GridExecutable executable_;
};

}  // namespace assay::suite
