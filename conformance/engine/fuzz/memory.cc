#include "assay/conformance/engine/fuzz/memory.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"

namespace assay::engine {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuzzMemory::Trigger, traits, cost, runs, failures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuzzMemory, run, rounds, programs, seconds, signatures, gists,
                                   triggers)

// It is the share of their time that their failures take.
double FuzzMemory::Trigger::ChanceToSkip() const {
  const double share = std::min(1.0, static_cast<double>(failures) / static_cast<double>(runs + 1));
  return std::min(0.98, cost * share / (cost * share + 1 - share));
}

FuzzMemory FuzzMemory::Load(const std::string& path, const std::string& run) {
  if (!std::filesystem::exists(path)) return {run};
  try {
    const nlohmann::json json = nlohmann::json::parse(ReadTextFile(path));
    if (json.at("format") != kFormat) Invalid("its format is not {}", kFormat);
    return json.at("run") == run ? json.get<FuzzMemory>() : FuzzMemory{run};
  } catch (const std::exception& error) {
    Invalid("cannot resume from {}: {}", path, error.what());
  }
}

void FuzzMemory::Save(const std::string& path) const {
  nlohmann::json json = *this;
  json["format"] = kFormat;
  MakeFolder(std::filesystem::path(path).parent_path());
  WriteFile(path, json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), "\n");
}

programs::Traits FuzzMemory::TraitsOf(const programs::Candidate& candidate) {
  programs::Traits traits = programs::TraitsOf(candidate.problem, /*with_details=*/true);
  for (const reference::Caveat caveat : candidate.expected.caveats)
    traits.insert(fmt::format("caveat {}", static_cast<int>(caveat)));
  return traits;
}

std::string FuzzMemory::PathIn(const std::string& out, const std::string& config) {
  return std::filesystem::path(out) / "search" / (config + ".json");
}

std::vector<FuzzMemory::Trigger*> FuzzMemory::TriggersIn(const programs::Traits& traits) {
  std::vector<Trigger*> found;
  for (auto& [key, trigger] : triggers) {
    if (std::ranges::includes(traits, trigger.traits)) found.push_back(&trigger);
  }
  return found;
}

void FuzzMemory::Learn(const programs::Finding& finding, const programs::Traits& traits) {
  constexpr std::array kCosts = {3, 8, 8, 40, 400};  // By the kind of failure.
  const programs::Traits shrunk = TraitsOf(finding.shrunk.candidate);
  const std::string key = finding.Key();
  const auto known = triggers.find(key);
  programs::Traits shared;
  std::ranges::set_intersection(known == triggers.end() ? shrunk : known->second.traits, traits,
                                std::inserter(shared, shared.end()));
  if (shared.empty() || (known != triggers.end() && known->second.traits == shared)) return;
  triggers[key] = {shared,
                   static_cast<double>(kCosts[static_cast<size_t>(finding.shrunk.failure.kind)])};
}

}  // namespace assay::engine
