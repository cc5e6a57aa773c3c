#include "assay/core/config/adapter.h"

#include <filesystem>

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/fail.h"
#include "assay/core/config/variables.h"

namespace assay {
namespace {

ASSAY_FLAG(std::string, kPython, "python", "python3",
           "The interpreter for adapters whose config names none");

// As in a shell, a bare name is searched for. Links are kept: they make a virtual environment.
std::string InterpreterOf(const Config& config) {
  std::string name = ExpandVariables(config.python);
  const bool is_own = !name.empty();
  if (!is_own) name = kPython.Get();
  if (name.find('/') == std::string::npos) return name;
  return absolute(std::filesystem::path(is_own ? config.folder : "") / name);
}

}  // namespace

bool UsesBridge(const Config& config) {
  return std::filesystem::path(config.plugin).filename() == kBridgePlugin;
}

std::string AdapterPath(const Config& config) {
  return absolute(std::filesystem::path(config.folder) / ExpandVariables(config.adapter));
}

Options CreateOptionsOf(const Config& config) {
  Options options = config.options;
  if (config.adapter.empty()) return options;
  if (!config.compile_options.empty())
    Invalid("an adapter takes no compile options; its compile() gets the create options");
  options["adapter"] = AdapterPath(config);
  options.try_emplace("python", InterpreterOf(config));
  return options;
}

}  // namespace assay
