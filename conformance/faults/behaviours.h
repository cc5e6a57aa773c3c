// Ways in which sound backends differ, which the faults plugin can plant too. None may fail a
// "must" of the standard profile.
#pragma once

#include <pjrt_c_api.h>

#include <span>
#include <string_view>

namespace assay::faults {

struct Behaviour {
  std::string_view name;
  std::string_view suites;  // Those that can tell, with spaces between. Empty for all.
  void (*plant)(PJRT_Api& api);
};

std::span<const Behaviour> AllBehaviours();

// Says whether `name` is a behaviour's.
bool PlantBehaviour(PJRT_Api& api, std::string_view name);

}  // namespace assay::faults
