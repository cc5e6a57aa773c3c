#include "assay/conformance/engine/jax_settings.h"

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "assay/core/base/error.h"
#include "assay/core/loader/plugin.h"

namespace assay::engine {
namespace {

constexpr std::string_view kFastMinMax = "xla_cpu_enable_fast_min_max";
constexpr const char* kLogLevel = "TF_CPP_MIN_LOG_LEVEL";

// A plugin can be of several hundred megabytes, so it is read in blocks that overlap.
bool FileHolds(const std::string& path, std::string_view text) {
  std::ifstream file(path, std::ios::binary);
  std::string block(size_t{1} << 20, '\0');
  while (file) {
    file.read(block.data(), std::ssize(block));
    if (memmem(block.data(), file.gcount(), text.data(), text.size()) != nullptr) return true;
    file.seekg(-std::ssize(text), std::ios::cur);
  }
  return false;
}

// Whatever has the option's name in it knows the option.
bool IsBuiltOnXla(const Config& config) {
  try {
    return FileHolds(FindPlugin(config), kFastMinMax);
  } catch (const Error&) {
    return false;  // The worker says why it is not there.
  }
}

}  // namespace

Words AddJaxSettings(Config& config) {
  Words flags;
  if (!IsBuiltOnXla(config)) return flags;
  if (config.compile_options.try_emplace(std::string(kFastMinMax), false).second)
    flags = {"--compile-option", std::string(kFastMinMax) + "=false"};
  if (std::getenv(kLogLevel) == nullptr && config.env.try_emplace(kLogLevel, "1").second)
    flags.insert(flags.end(), {"--env", std::string(kLogLevel) + "=1"});
  return flags;
}

}  // namespace assay::engine
