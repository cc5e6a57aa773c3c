#include "assay/conformance/engine/commands/record.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "assay/conformance/engine/quiet_run.h"
#include "assay/conformance/record/folder.h"
#include "assay/conformance/runner/process.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/file.h"
#include "assay/core/base/text.h"
#include "assay/core/config/adapter.h"
#include "assay/core/config/install_paths.h"
#include "assay/core/config/variables.h"

namespace assay::engine {
namespace {

Target OnlyTarget(const SelectionFlags& flags) {
  const std::vector<Target> targets = SelectTargets(flags);
  if (targets.size() == 1) return targets[0];
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const Target& target : targets) names.push_back(target.choice.config.name);
  Invalid(
      "record takes one config, and {} are selected ({}); name one with --config, --plugin or "
      "--adapter",
      names.size(), Join(names, ", "));
}

std::string FindProxy() {
  std::string path = PluginFolder() + "/" + record::kRecordPlugin;
  if (!std::filesystem::exists(path))
    Fail(ErrorCode::kNotFound, "record needs {}, which is not installed", path);
  if (path.find_first_of(":,") != std::string::npos)
    Invalid("JAX cannot load {}, because the path has a colon or a comma", path);
  return path;
}

// For as long as the result lives. A file system that has no locks is no reason to refuse.
runner::Descriptor ClaimFolder(const std::string& folder) {
  MakeFolder(folder);
  runner::Descriptor claim(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(claim.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    Invalid("another 'assay record' is writing to {}", folder);
  return claim;
}

void EnterEnvironmentOf(const Config& config) {
  // No value may see another's new one.
  std::map<std::string, std::string> values;
  for (const auto& [name, value] : config.env) values[name] = ExpandVariables(value);
  for (const auto& [name, value] : values) setenv(name.c_str(), value.c_str(), 1);
}

std::vector<std::string> PreloadOf(const Config& config) {
  std::vector<std::string> libraries;
  for (const std::string& entry : config.preload) {
    const std::string name = ExpandVariables(entry);
    const bool is_bare = name.find('/') == std::string::npos;
    libraries.push_back(is_bare ? name
                                : absolute(std::filesystem::path(config.folder) / name).string());
  }
  return libraries;
}

void PointJaxAt(const std::string& proxy, const record::Settings& settings) {
  setenv(record::kSettingsVariable, EncodeSettings(settings).c_str(), 1);
  // JAX picks lowering rules by the name that the plugin's client gives, and not by this one.
  setenv("PJRT_NAMES_AND_LIBRARY_PATHS", ("assay:" + proxy).c_str(), 1);
  // The first is the default. Callbacks, and many tests, need JAX's own CPU backend as well.
  setenv("JAX_PLATFORMS", "assay,cpu", 1);
  unsetenv("JAX_PLATFORM_NAME");
  // A program that comes from JAX's disk cache never reaches the plugin's compiler.
  setenv("JAX_ENABLE_COMPILATION_CACHE", "false", 1);
}

Conclusion ConcludeRecording(const Recorded& recorded) {
  const std::string ending = "the command " + recorded.end.text;
  if (recorded.end.interrupted && !recorded.end.succeeded)
    return {Exit::kCouldNotRun, {ending + ", after an interrupt"}};
  if (recorded.entries.empty()) {
    return {Exit::kCouldNotRun,
            {ending + ", and sent the plugin no program. It must use JAX's default backend, and "
                      "keep its environment"}};
  }
  if (recorded.end.succeeded) return {Exit::kPassed};
  return {Exit::kBackendFailed, {ending}};
}

}  // namespace

Conclusion Record(const RecordRequest& request, const RecordObserver& observer) {
  const Target target = OnlyTarget(request.selection);
  const Config& config = target.choice.config;
  const std::string proxy = FindProxy();

  // JAX says much less than a worker does about a plugin that does not start.
  std::string plugin;
  std::vector<std::string> faults;
  const auto started = [&](const report::ConfigReport& each, const report::Startup& startup) {
    if (startup.state == report::Startup::State::kReady) plugin = startup.plugin;
    for (const report::CaseResult& fault : each.cases)
      faults.push_back(fmt::format("{} on {}: {}", Name(fault.status), each.name, fault.message));
  };
  Conclusion start = Conclude(RunQuietly({}, {target}, request.settings, NoCases, started));
  if (plugin.empty()) {
    start.errors.insert(start.errors.begin(), faults.begin(), faults.end());
    return start;
  }
  if (!config.device.empty()) {
    observer.warned(fmt::format("JAX sees all the plugin's devices, and not just those of \"{}\"",
                                Printable(config.device)));
  }

  const std::string folder = std::filesystem::absolute(request.out);
  const runner::Descriptor claim = ClaimFolder(folder);
  EnterEnvironmentOf(config);
  PointJaxAt(proxy, {.folder = folder,
                     .id = record::StartRecording(folder),
                     .policy = request.policy,
                     .plugin = plugin,
                     .preload = PreloadOf(config),
                     .options = CreateOptionsOf(config),
                     .compile_options = config.compile_options});

  Recorded recorded{.config = Printable(config.name) + (config.emulated ? " (emulated)" : ""),
                    .end = RunInForeground(request.command),
                    .next_command = AssayCommand({"compare", request.out}, target.flags)};
  recorded.entries = record::FinishRecording(
      folder, {config.name, ShellCommand(request.command), recorded.end.text});
  if (!recorded.entries.empty()) observer.recorded(recorded);
  return ConcludeRecording(recorded);
}

}  // namespace assay::engine
