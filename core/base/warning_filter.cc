#include "assay/core/base/warning_filter.h"

#include <algorithm>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay {
namespace {

// Letters and dots alone, so that "Host fall-back" is host_fallback.
std::string Key(std::string_view name) {
  std::string key = Lowercase(name);
  std::erase_if(key, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return key;
}

WarningFilter::Action ParseAction(const std::string& name) {
  // In the order of Action. The last is Python's word for what happens with no filter.
  const std::vector<std::string> names = {"always", "once", "ignore", "error", "default"};
  const auto found = std::ranges::find(names, Lowercase(name));
  if (found == names.end()) Invalid("{}", UnknownName("action", name, names));
  return found == names.end() - 1 ? WarningFilter::Action::kAlways
                                  : static_cast<WarningFilter::Action>(found - names.begin());
}

std::string ParseCategory(const std::string& name) {
  using namespace warning_category;  // NOLINT(google-build-using-namespace)
  const std::vector<std::string> names = {kCompilerLog,   kDeprecation,   kHostFallback,
                                          kIgnoredOption, kPlugin,        kPluginVersion,
                                          kPrecisionLoss, kRecompilation, kUnusedDonation};
  if (name.empty() || name == "*") return "";
  if (name.find('.') != std::string::npos) return name;
  const auto found = std::ranges::find(names, Key(name), Key);
  if (found == names.end()) Invalid("{}", UnknownName("category", name, names));
  return *found;
}

// The text up to the next colon, which is dropped.
std::string TakeField(std::string_view& text) {
  const size_t colon = std::min(text.find(':'), text.size());
  std::string field(Trim(text.substr(0, colon)));
  text.remove_prefix(std::min(colon + 1, text.size()));
  return field;
}

}  // namespace

bool WarningFilter::Matches(const Warning& warning) const {
  return (category.empty() || Key(category) == Key(warning.category)) &&
         MatchesGlob("*" + Lowercase(pattern) + "*", Lowercase(warning.message));
}

std::vector<WarningFilter> ParseWarningFilters(std::string_view text, std::string_view source) {
  std::vector<WarningFilter> filters;
  for (const std::string& entry : Split(StripByteOrderMark(text), ',')) {
    if (entry.empty()) continue;
    try {
      std::string_view rest = entry;
      WarningFilter& filter = filters.emplace_back();
      filter.action = ParseAction(TakeField(rest));
      filter.category = ParseCategory(TakeField(rest));
      filter.pattern = Trim(rest);
    } catch (const Error& error) {
      Invalid("{}: in '{}', {}", source, entry, error.what());
    }
  }
  return filters;
}

}  // namespace assay
