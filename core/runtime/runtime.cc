#include "assay/core/runtime/runtime.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/base/warning.h"
#include "assay/core/config/selection.h"
#include "assay/core/runtime/start.h"

namespace assay {

struct Runtime::State {
  struct Entry {
    Config config;
    std::mutex mutex;
    std::optional<ConfigStatus> status;  // Set once, under the mutex.
  };

  // The selected configs that a term may match, best first. Turns a name that is only a type into
  // one.
  std::vector<std::string> Candidates(DeviceTerm& term) const {
    if (!term.name.empty() && std::ranges::find(known_names, term.name) == known_names.end()) {
      if (!term.type.empty() || !IsDeviceType(term.name))
        Invalid("{}", UnknownName("config or backend", term.name, known_names));
      term.type = std::exchange(term.name, "");
    }
    if (entries.contains(term.name)) return {term.name};
    std::vector<std::string> names;
    for (const auto& [name, entry] : entries) {
      if (term.name.empty() || entry.config.backend == term.name) names.push_back(name);
    }
    return names;
  }

  std::map<std::string, Entry, std::less<>> entries;
  std::vector<std::string> known_names;  // Of every config and backend, selected or not.

  std::mutex found_mutex;
  std::map<std::string, Device, std::less<>> found;  // By filter.
};

Runtime Runtime::Load(const RuntimeOptions& options) {
  internal::CheckSettings();
  const Catalogue catalogue = Catalogue::Load(options.config_file);
  auto state = std::make_shared<State>();
  state->known_names = catalogue.backends;
  for (Choice& choice : Select(
           catalogue, {options.enable_backends, options.disable_configs, options.enable_configs})) {
    const std::string name = choice.config.name;
    if (!std::ranges::binary_search(catalogue.backends, name)) state->known_names.push_back(name);
    if (choice.selected) state->entries[name].config = std::move(choice.config);
  }
  if (state->entries.empty()) Invalid("the selection is empty: no config is enabled");
  return Runtime(std::move(state));
}

std::vector<std::string> Runtime::configs() const { return Keys(state_->entries); }

const ConfigStatus& Runtime::Status(std::string_view config) const {
  const auto found = state_->entries.find(config);
  if (found == state_->entries.end())
    Fail(ErrorCode::kNotFound, "{}", UnknownName("selected config", config, configs()));
  State::Entry& entry = found->second;
  std::unique_lock lock(entry.mutex);
  if (entry.status) return *entry.status;
  const ConfigStatus& status = entry.status.emplace(StartConfig(entry.config));
  lock.unlock();  // The warning's handler may use this runtime.
  if (status.state == ConfigStatus::State::kBroken) {
    Warn({warning_category::kPlugin, fmt::format("config {} is broken: {}", config, status.cause)});
  }
  return status;
}

std::vector<Device> Runtime::Devices() const {
  std::vector<Device> devices;
  for (const std::string& name : configs())
    std::ranges::copy(Status(name).devices, std::back_inserter(devices));
  return devices;
}

Device Runtime::FindDevice(std::string_view filter) const {
  std::unique_lock lock(state_->found_mutex);
  if (const auto known = state_->found.find(filter); known != state_->found.end())
    return known->second;
  lock.unlock();
  const Device device = Search(filter);
  lock.lock();
  constexpr size_t kMostFilters = 4096;
  if (state_->found.size() < kMostFilters) state_->found.emplace(filter, device);
  return device;
}

Device Runtime::Search(std::string_view filter) const {
  // Every name is checked before any is tried, so that a typo in a fall-back shows on all machines.
  std::vector<DeviceTerm> terms = ParseDeviceFilter(filter);
  std::vector<std::vector<std::string>> candidates;
  candidates.reserve(terms.size());
  for (DeviceTerm& term : terms) candidates.push_back(state_->Candidates(term));

  for (size_t i = 0; i < terms.size(); ++i) {
    for (const std::string& name : candidates[i]) {
      if (const auto matches = MatchDevices(Status(name).devices, terms[i]); !matches.empty())
        return matches[0];
    }
  }
  std::string message = fmt::format("no device matches \"{}\". The selected configs are:", filter);
  for (const std::string& name : configs()) {
    const ConfigStatus& status = Status(name);
    message +=
        status.devices.empty()
            ? fmt::format("\n  {}: unavailable: {}", name, status.cause)
            : fmt::format("\n  {}: {} ({})", name,
                          Count(std::ssize(status.devices), status.devices[0].type() + " device"),
                          status.devices[0].kind());
  }
  throw Error(ErrorCode::kNotFound, message);
}

}  // namespace assay
