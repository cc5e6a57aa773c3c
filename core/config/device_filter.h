// Filter strings such as "cuda:1,cpu": alternatives, tried in order, each of the form
// [name][:type][:index], where the name is a config's or a backend's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

struct DeviceTerm {
  std::string name;  // Empty matches any. A lone "cpu" or "gpu" is read as a name first.
  std::string type;  // "cpu", "gpu" or "accelerator". Empty matches any.
  std::optional<int64_t> index;  // Among the devices that match the rest of the term.

  bool operator==(const DeviceTerm&) const = default;
};

bool IsDeviceType(std::string_view word);

std::vector<DeviceTerm> ParseDeviceFilter(std::string_view filter);

}  // namespace assay
