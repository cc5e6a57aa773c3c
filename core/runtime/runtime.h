#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "assay/core/runtime/device.h"

#pragma GCC visibility push(default)
namespace assay {

// Whatever is left unset comes from the environment, and failing that from the catalogue. Each
// field has an initialiser so that -Wextra lets a caller leave it out.
struct RuntimeOptions {
  std::optional<std::vector<std::string>> enable_backends = std::nullopt;
  std::optional<std::vector<std::string>> disable_configs = std::nullopt;
  std::optional<std::vector<std::string>> enable_configs = std::nullopt;
  std::string config_file = {};
};

// What came of starting one config.
struct ConfigStatus {
  enum class State {
    kReady,
    kAbsent,  // No plugin, driver or device, or the config's `requires` or `env` is not met.
    kBroken,  // The plugin is there but does not load.
  };

  std::string name;
  State state = State::kAbsent;
  std::string cause;            // Why it is not ready.
  std::vector<Device> devices;  // At least one, if it is ready.
};

// The selected configs. Each starts when it is first needed, and at most once. Copies share them,
// and any thread may use them.
class Runtime {
 public:
  // Reads the catalogue and selects. Throws for a bad catalogue, an unknown name or an empty
  // selection. It loads no plugin and never changes the environment.
  static Runtime Load(const RuntimeOptions& options = {});

  // The selected configs' names, sorted.
  std::vector<std::string> configs() const;

  // Starts the config, if need be. A broken one raises a warning, once.
  const ConfigStatus& Status(std::string_view config) const;

  // Every device of every selected config that starts.
  std::vector<Device> Devices() const;

  // The first device that matches a filter such as "cuda:0,cpu". Throws NOT_FOUND, listing what
  // exists and why the rest is unavailable, if none does.
  Device FindDevice(std::string_view filter) const;

 private:
  struct State;
  explicit Runtime(std::shared_ptr<State> state) : state_(std::move(state)) {}

  Device Search(std::string_view filter) const;

  std::shared_ptr<State> state_;
};

}  // namespace assay
#pragma GCC visibility pop
