// The defects that the faults plugin can plant in another plugin.
#pragma once

#include <pjrt_c_api.h>

#include <span>
#include <string_view>
#include <vector>

namespace assay::faults {

// The wrapped plugin's own table, which defects forward to.
PJRT_Api& Inner();

inline constexpr size_t kSpareSlots = 17;  // After the table that a defect changes.

struct Defect {
  std::string_view kind;  // Of the faults that real backends have shipped.
  std::string_view name;
  // The one that must catch it. Empty for a defect that is aimed at the supervisor, at `bench` or
  // at `compare`, and not at the suite.
  std::string_view requirement;
  // Changes the table, which starts as a copy of Inner(). It runs inside GetPjrtApi.
  void (*plant)(PJRT_Api& api);

  std::string_view profile = "standard";  // The least strict that forbids it.
  bool needs_two_devices = false;
  // For a defect in how the library is linked: the suffix of the faults plugin that has it.
  std::string_view library;
};

std::vector<Defect> AllDefects();

// Each is in the file of that name.
std::span<const Defect> AbiDefects();
std::span<const Defect> AsyncDefects();
std::span<const Defect> GridDefects();
std::span<const Defect> ModelDefects();
std::span<const Defect> NarrowDefects();
std::span<const Defect> NumericsDefects();
std::span<const Defect> OptionalCallDefects();
std::span<const Defect> PerformanceDefects();
std::span<const Defect> ProcessDefects();
std::span<const Defect> WarningDefects();

}  // namespace assay::faults
