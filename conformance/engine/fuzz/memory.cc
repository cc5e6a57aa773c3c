#include "assay/conformance/engine/fuzz/memory.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"

namespace assay::engine {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuzzMemory::Trigger, traits, runs, failures)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FuzzMemory, rounds, programs, seconds, signatures, gists,
                                   triggers)

// A failure costs as much as dozens of passes, so even a trigger that fails one time in five is
// mostly skipped.
double FuzzMemory::Trigger::ChanceToSkip() const {
  const double share = static_cast<double>(failures) / static_cast<double>(runs + 1);
  return std::min(0.98, 30 * share / (30 * share + 1 - share));
}

FuzzMemory FuzzMemory::Load(const std::string& path) {
  if (!std::filesystem::exists(path)) return {};
  try {
    const nlohmann::json json = nlohmann::json::parse(ReadTextFile(path));
    if (json.at("format") != kFormat) Invalid("its format is not {}", kFormat);
    return json.get<FuzzMemory>();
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

std::vector<size_t> FuzzMemory::TriggersIn(const programs::Traits& traits) const {
  std::vector<size_t> places;
  for (size_t i = 0; i < triggers.size(); ++i) {
    if (std::ranges::includes(traits, triggers[i].traits)) places.push_back(i);
  }
  return places;
}

void FuzzMemory::Learn(const programs::Traits& traits) {
  if (!traits.empty() && std::ranges::count(triggers, traits, &Trigger::traits) == 0)
    triggers.push_back({traits});
}

}  // namespace assay::engine
