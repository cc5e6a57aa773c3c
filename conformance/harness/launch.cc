#include "assay/conformance/harness/launch.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "assay/conformance/harness/environment.h"
#include "assay/conformance/harness/run_all_tests.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/flags.h"
#include "assay/core/base/text.h"
#include "assay/core/base/warning.h"
#include "assay/core/config/selection.h"
#include "assay/core/config/variables.h"
#include "assay/core/runtime/start.h"

namespace assay::test {
namespace {

// Names the config whose `env` is already set, so that "a:${PATH}" is expanded only once.
constexpr const char* kPreparedVariable = "ASSAY_INTERNAL_PREPARED";

bool was_launched = false;

// As they came, before any main could take some out.
std::vector<std::string> Arguments() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline");
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

bool HasFlag(std::string_view start) {
  return std::ranges::any_of(Arguments(),
                             [&](const std::string& word) { return word.starts_with(start); });
}

void FailIfNeverLaunched() {
  if (was_launched || !HasFlag("--assay_")) return;
  std::fflush(nullptr);
  std::fputs("assay: error: this program's main must call assay::test::RunAllTests\n", stderr);
  std::_Exit(2);
}

void PrependToPluginPath(const std::vector<std::string>& folders) {
  if (folders.empty()) return;
  SetFlag("plugin_path",
          Join(folders, ":") + ":" + std::get<std::string>(GetFlag("plugin_path").value));
}

// The loader, and libraries that the test links, read their variables before main.
[[noreturn]] void StartAgain(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> words = Arguments();
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv(std::filesystem::read_symlink("/proc/self/exe").c_str(), arguments.data());
  Fail(ErrorCode::kInternal, "cannot start again with the config's env: {}",
       std::generic_category().message(errno));
}

ConfigStatus StartWithEnvironment(Config config) {
  const char* const prepared = std::getenv(kPreparedVariable);
  if (!config.env.empty() && (prepared == nullptr || prepared != config.name)) {
    std::map<std::string, std::string> variables = {{kPreparedVariable, config.name}};
    try {
      for (const auto& [name, value] : config.env) variables[name] = ExpandVariables(value);
    } catch (const Error& error) {
      return {.state = ConfigStatus::State::kAbsent, .cause = error.what()};
    }
    StartAgain(variables);
  }
  for (auto& [name, value] : config.env) {
    if (const char* const set = std::getenv(name.c_str())) value = EscapeVariables(set);
  }
  return StartConfig(config);
}

}  // namespace

bool internal::RequireLaunch() { return std::atexit(FailIfNeverLaunched) == 0; }

Launch::Launch(int& argc, char** argv) {
  was_launched = true;
  assay::internal::CheckSettings();
  // Otherwise a test would meet the compiler, and its warnings, only the first time.
  if (!GetFlag("cache_executables").is_set) SetFlag("cache_executables", false);
  const std::map<std::string, std::function<void(const std::string&)>> flags = {
      {"--assay_config", [&](const std::string& value) { config_ = value; }},
      {"--assay_config_file", [&](const std::string& value) { config_file_ = value; }},
      {"--assay_plugin_dir",
       [&](const std::string& value) {
         plugin_folders_.push_back(std::filesystem::absolute(value));
       }},
      {"--assay_warnings", AddWarningFilters},
      {"--assay_skip_status", [&](const std::string& value) {
         const int64_t status = ParseInteger(value).value_or(-1);
         if (status < 0 || status > 255)
           Invalid("--assay_skip_status needs a number from 0 to 255, not '{}'", value);
         skip_status_ = static_cast<int>(status);
       }}};
  const auto take = [&](const std::string& word) {
    if (!word.starts_with("--assay_") && !word.starts_with("--assay-")) return false;
    const std::string name = word.substr(0, word.find('='));
    if (!flags.contains(name)) Invalid("{}", UnknownName("flag", name, Keys(flags)));
    if (word.size() <= name.size() + 1) Invalid("{0} needs a value, as in {0}=VALUE", name);
    flags.at(name)(word.substr(name.size() + 1));
    return true;
  };
  argc = static_cast<int>(std::remove_if(argv + 1, argv + argc, take) - argv);
  argv[argc] = nullptr;
}

bool Launch::WantsHelp() { return HasFlag("--help"); }

bool Launch::IsDeathTest() { return HasFlag("--gtest_internal_run_death_test"); }

std::optional<Obstacle> Launch::Start() const {
  PrependToPluginPath(plugin_folders_);
  if (config_.empty()) return std::nullopt;
  const Catalogue catalogue = Catalogue::Load(config_file_);
  catalogue.RequireConfig({config_, "--assay_config"});
  const bool required = RequiredConfigs(catalogue).contains(config_);
  const Choice choice = Narrow(catalogue, config_);
  if (!choice.selected)
    return Obstacle{true, fmt::format("config {} is left out: {}", config_, choice.reason)};

  const ConfigStatus status = StartWithEnvironment(choice.config);
  const std::string cause = Printable(status.cause);
  if (status.state == ConfigStatus::State::kBroken)
    return Obstacle{false, fmt::format("config {} is broken: {}", config_, cause)};
  if (status.state == ConfigStatus::State::kAbsent) {
    return Obstacle{!required,
                    fmt::format("config {} is unavailable{}: {}", config_,
                                required ? ", and ASSAY_REQUIRE_CONFIGS names it" : "", cause)};
  }
  Environment().devices = status.devices;
  fmt::print("Assay: config {}{}, on {}\n", config_, choice.config.emulated ? " (emulated)" : "",
             status.devices[0].kind());
  return std::nullopt;
}

}  // namespace assay::test
