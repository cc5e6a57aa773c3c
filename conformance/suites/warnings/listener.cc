#include "assay/conformance/suites/warnings/listener.h"

#include <algorithm>

#include "assay/core/base/fail.h"

namespace assay::suite {
namespace {

std::vector<report::LogLine> Digest(std::string output, const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) {
    // That one is Assay's own word about the plugin.
    if (warning.category != warning_category::kPluginVersion)
      output += fmt::format("\nwarning: {} [{}]\n", warning.message, warning.category);
  }
  return report::DigestLog(output);
}

}  // namespace

std::vector<report::LogLine> Listener::Take() {
  return Digest(context_.take_output(), warnings_.Take());
}

std::vector<report::LogLine> Listener::AtStart() const {
  return Digest(context_.output_at_start, context_.warnings_at_start);
}

}  // namespace assay::suite
