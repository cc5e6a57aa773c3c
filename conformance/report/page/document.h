// The frame of every page: one file that loads nothing, with the common style and script.
#pragma once

#include <string>
#include <string_view>

#include "assay/conformance/report/json.h"

namespace assay::report {

struct Page {
  std::string title;
  std::string_view style;
  std::string top;             // Markup, already escaped. The script draws what is below it.
  std::string_view data_file;  // Where a reader with no JavaScript can find the data.
  std::string_view script;
};

// The script finds the data in its variable `data`.
std::string ToDocument(const Page& page, const Json& data);

}  // namespace assay::report
