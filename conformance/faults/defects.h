// The defects that the faults plugin can plant in another plugin.
#pragma once

#include <pjrt_c_api.h>

#include <span>
#include <string_view>

namespace assay::faults {

// The wrapped plugin's own table, which defects forward to.
PJRT_Api& Inner();

struct Defect {
  std::string_view name;
  // The requirement that must catch it, and the filter of a case that does. Both are empty for a
  // defect that is aimed at the supervisor and not at the suite.
  std::string_view requirement;
  std::string_view caught_by;
  // Changes the table, which starts as a copy of Inner(). It runs inside GetPjrtApi.
  void (*plant)(PJRT_Api& api);
};

// Crashes, hangs, exits and floods.
std::span<const Defect> ProcessDefects();
// Wrong answers, and wrong behaviour of calls.
std::span<const Defect> ConformanceDefects();

}  // namespace assay::faults
