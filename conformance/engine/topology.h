#pragma once

#include <memory>
#include <string>

#include "assay/conformance/report/report.h"

struct hwloc_topology;

namespace assay::engine {

// The machine as hwloc sees it.
class Topology {
 public:
  Topology();

  // "PCI 0000:3b:00.0, NUMA node 1", or as much of that as is known.
  std::string PlaceOf(const report::DeviceFacts& device) const;

  // "AMD EPYC 7763: 1 package, 1 NUMA node, 32 MiB of L3 cache, 2 cores, 2 threads"
  std::string Summary() const;
  // All of it, as lstopo reads it. Each is empty if hwloc cannot read the machine.
  std::string Xml() const;

 private:
  std::shared_ptr<hwloc_topology> topology_;  // Null if hwloc cannot read the machine.
};

}  // namespace assay::engine
