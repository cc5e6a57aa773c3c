#include "assay/core/config/device_filter.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay {

bool IsDeviceType(std::string_view word) {
  return word == "cpu" || word == "gpu" || word == "accelerator";
}

std::vector<DeviceTerm> ParseDeviceFilter(std::string_view filter) {
  std::vector<DeviceTerm> terms;
  for (const std::string& text : Split(filter, ',')) {
    std::vector<std::string> fields = Split(text, ':');
    DeviceTerm& term = terms.emplace_back();
    term.index = ParseInteger(fields.back());
    if (term.index) fields.pop_back();
    if (!fields.empty()) term.name = fields[0];
    if (fields.size() > 1) term.type = fields[1];
    if (term.index.value_or(0) < 0 || fields.size() > 2 || (!fields.empty() && term.name.empty()) ||
        (fields.size() == 2 && !IsDeviceType(term.type))) {
      Invalid(
          "'{}' in the device filter \"{}\" is not of the form name[:cpu|gpu|accelerator][:index]",
          text, filter);
    }
  }
  return terms;
}

}  // namespace assay
