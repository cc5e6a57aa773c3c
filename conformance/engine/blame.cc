#include "assay/conformance/engine/blame.h"

#include <algorithm>

#include "assay/core/base/text.h"

namespace assay::engine {
namespace {

bool DependsOn(const std::string& id, const std::string& smoke) {
  if (report::IsBasicSmoke(smoke))
    return !report::IsOutsideAnyCase(id) && !id.starts_with("abi/table/");
  const std::string type = smoke.substr(report::kTypeSmoke.size());
  const std::vector<std::string> parts = Split(id, '/');
  return parts[0] == "numerics" && std::ranges::count(parts, type) > 0;
}

}  // namespace

void Blame::Note(const report::CaseResult& result) {
  using enum report::Status;
  const bool is_broken =
      result.status == kFail || result.status == kCrash || result.status == kTimeout;
  if (is_broken && report::IsSmoke(result.id) && result.blocked_by.empty())
    failed_smoke_.push_back(result.id);
}

std::string Blame::BlockerOf(const std::string& id) const {
  const auto found = std::ranges::find_if(
      failed_smoke_, [&](const std::string& smoke) { return DependsOn(id, smoke); });
  return found == failed_smoke_.end() ? "" : *found;
}

}  // namespace assay::engine
