// The written requirements that cases check.
#pragma once

#include <span>
#include <string_view>

namespace assay::policy {

enum class Obligation {
  kMust,
  kShould,    // A miss is a pass with an advisory.
  kOptional,  // A plugin may answer UNIMPLEMENTED, but what it implements must be right.
};

std::string_view Name(Obligation obligation);

struct Requirement {
  std::string_view id;
  Obligation obligation;  // In the standard profile.
  std::string_view source;
  std::string_view text;
};

std::span<const Requirement> Requirements();

// Throws if there is none.
const Requirement& FindRequirement(std::string_view id);

}  // namespace assay::policy
