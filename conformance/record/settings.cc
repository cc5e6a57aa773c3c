#include "assay/conformance/record/settings.h"

#include <iomanip>
#include <sstream>

#include "assay/core/base/fail.h"

namespace assay::record {

// The single fields, and then a kind, a name and a value for each library and option.
std::string EncodeSettings(const Settings& settings) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::quoted(settings.folder) << std::quoted(settings.id) << std::quoted(settings.plugin)
      << fmt::format(" {} {} {:d}", settings.policy.limit_bytes, settings.policy.wait_seconds,
                     settings.policy.last_run);
  const auto add = [&](const char* kind, const std::string& name, const std::string& value) {
    out << ' ' << kind << ' ' << std::quoted(name) << std::quoted(value);
  };
  for (const std::string& library : settings.preload) add("preload", library, "");
  for (const auto& [name, value] : settings.options) add("create", name, ToString(value));
  for (const auto& [name, value] : settings.compile_options) add("compile", name, ToString(value));
  return out.str();
}

Settings DecodeSettings(const std::string& text) {
  std::istringstream in(text);
  in.imbue(std::locale::classic());
  Settings settings;
  in >> std::quoted(settings.folder) >> std::quoted(settings.id) >> std::quoted(settings.plugin) >>
      settings.policy.limit_bytes >> settings.policy.wait_seconds >> settings.policy.last_run;
  if (!in) Invalid("{} was not set by 'assay record'", kSettingsVariable);
  for (std::string kind, name, value; in >> kind >> std::quoted(name) >> std::quoted(value);) {
    if (kind == "preload") {
      settings.preload.push_back(name);
    } else {
      Options& options = kind == "create" ? settings.options : settings.compile_options;
      options[name] = ParseOptionValue(value);
    }
  }
  return settings;
}

}  // namespace assay::record
