#include "assay/conformance/engine/filter.h"

#include <algorithm>

#include "assay/conformance/report/case_id.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

// A user may give an id as it is, or as a report shows it.
bool Selects(const std::string& pattern, const suite::Case& each) {
  return report::Matches(pattern, each.id) || report::Matches(pattern, Printable(each.id));
}

}  // namespace

void KeepMatching(suite::Cases& cases, const std::vector<std::string>& patterns,
                  const std::string& scope) {
  if (patterns.empty()) return;
  for (const std::string& pattern : patterns) {
    const auto is_selected = [&](const suite::Case& each) { return Selects(pattern, each); };
    if (std::ranges::any_of(cases, is_selected)) continue;
    Invalid("the filter '{}' matches none of the {}{}; --list prints their ids", pattern,
            Count(std::ssize(cases), "case"), scope);
  }
  std::erase_if(cases, [&](const suite::Case& each) {
    const auto selects = [&](const std::string& pattern) { return Selects(pattern, each); };
    return std::ranges::none_of(patterns, selects);
  });
}

}  // namespace assay::engine
