// The two protobuf messages that PJRT passes as bytes, for both sides of the ABI.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/base/option.h"

namespace assay {

// A serialized xla.CompileOptionsProto for one replica and one partition. With no `device_id`, the
// plugin uses its default device.
std::string EncodeCompileOptions(std::optional<int> device_id, const Options& overrides);

// The part of that message which our plugins read.
struct CompileTarget {
  int64_t replicas = 1;
  int64_t partitions = 1;
  std::vector<int64_t> device_ids;  // Each partition's, replica by replica within it.
  // Whether the plugin may choose the sharding of each result that has none. One may stand for all.
  std::vector<bool> may_shard_results;
  bool uses_shardy = false;  // Otherwise GSPMD divides the program among several partitions.
  Options overrides;         // The settings of the compiler, by name.
};
CompileTarget DecodeCompileOptions(std::string_view bytes);
std::string EncodeCompileOptions(const CompileTarget& target);

// A serialized xla.DeviceAssignmentProto. `target` must name its devices.
std::string EncodeDeviceAssignment(const CompileTarget& target);
std::vector<int64_t> DecodeDeviceAssignment(std::string_view bytes);  // Gives the devices' ids.

}  // namespace assay
