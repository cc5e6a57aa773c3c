#include "assay/core/config/config.h"

#include <filesystem>

#include "assay/core/base/fail.h"
#include "assay/core/config/adapter.h"
#include "assay/core/config/variables.h"

namespace assay {

Config Config::ForPlugin(const std::string& path) {
  if (path.empty()) Invalid("a plugin's path cannot be empty");
  std::string name = std::filesystem::path(path).filename();
  name = name.substr(0, name.find('.', 1));
  if (name.starts_with("lib") && name.size() > 3) name.erase(0, 3);
  // As in a shell, a bare name is searched for, and only "./name" means the current directory.
  return {.name = name,
          .backend = name,
          .plugin = EscapeVariables(path),
          .folder = std::filesystem::current_path()};
}

Config Config::ForAdapter(const std::string& path) {
  if (path.empty()) Invalid("an adapter's path cannot be empty");
  const std::string name = std::filesystem::path(path).stem();
  return {.name = name,
          .backend = name,
          .plugin = std::string(kBridgePlugin),
          .folder = std::filesystem::current_path(),
          .adapter = EscapeVariables(path)};
}

}  // namespace assay
