// Conversions between Assay's types and PJRT's, for both sides of the ABI.
#pragma once

#include <pjrt_c_api.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "assay/core/base/element_type.h"
#include "assay/core/base/option.h"

namespace assay {

PJRT_Buffer_Type ToPjrt(ElementType type);
// Throws UNIMPLEMENTED for a type that Assay lacks.
ElementType FromPjrt(PJRT_Buffer_Type type);

// The result points into `options`.
std::vector<PJRT_NamedValue> ToPjrt(const Options& options);
// Values of a kind that is newer than our header are left out.
Options FromPjrt(std::span<const PJRT_NamedValue> values);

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
};
CompileTarget DecodeCompileOptions(std::string_view bytes);
std::string EncodeCompileOptions(const CompileTarget& target);

// A serialized xla.DeviceAssignmentProto. `target` must name its devices.
std::string EncodeDeviceAssignment(const CompileTarget& target);
std::vector<int64_t> DecodeDeviceAssignment(std::string_view bytes);  // Gives the devices' ids.

}  // namespace assay
