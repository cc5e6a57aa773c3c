#include "assay/core/config/variables.h"

#include <cstdlib>
#include <functional>
#include <optional>

#include "assay/core/base/fail.h"
#include "assay/core/config/install_paths.h"

namespace assay {
namespace {

using Fallback = std::optional<std::string>;

std::string Substitute(
    const std::string& text,
    const std::function<std::string(const std::string&, const Fallback&)>& value_of) {
  std::string expanded;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "${") != 0) {
      expanded += text[at];
      if (text.compare(at, 2, "$$") == 0) ++at;
      continue;
    }
    const size_t end = text.find('}', at);
    if (end == std::string::npos) Invalid("'${{' is not closed in \"{}\"", text);
    const std::string inside = text.substr(at + 2, end - at - 2);
    const size_t fallback = inside.find(":-");
    const std::string name = inside.substr(0, fallback);
    expanded += name == "ASSAY_PLUGIN_DIR"
                    ? PluginFolder()
                    : value_of(name, fallback == std::string::npos ? Fallback()
                                                                   : inside.substr(fallback + 2));
    at = end;
  }
  return expanded;
}

}  // namespace

std::string ExpandVariables(const std::string& text, int64_t worker) {
  return Substitute(text, [&](const std::string& name, const Fallback& fallback) -> std::string {
    if (name == "ASSAY_WORKER") return std::to_string(worker);
    const char* const value = std::getenv(name.c_str());
    if (fallback && (value == nullptr || *value == '\0')) return *fallback;
    if (value == nullptr)
      Fail(ErrorCode::kNotFound, "the variable {} is not set, and \"{}\" needs it", name, text);
    return value;
  });
}

std::string EscapeVariables(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '$' ? 2 : 1, c);
  return escaped;
}

std::set<std::string> VariablesIn(const std::string& text) {
  std::set<std::string> names;
  Substitute(text, [&](const std::string& name, const Fallback& /*fallback*/) {
    return *names.insert(name).first;
  });
  return names;
}

}  // namespace assay
