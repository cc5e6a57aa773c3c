// The patterns by which filters, waivers and budgets name cases.
#pragma once

#include <string>

#include "assay/core/base/text.h"

namespace assay::cli {

// Whether the id matches the pattern, or lies under something that does.
inline bool Matches(const std::string& pattern, const std::string& id) {
  return MatchesGlob(pattern, id) ||
         MatchesGlob(pattern + (pattern.ends_with('/') ? "*" : "/*"), id);
}

}  // namespace assay::cli
