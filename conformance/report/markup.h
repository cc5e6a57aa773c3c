#pragma once

#include <string>
#include <string_view>

#include "assay/core/base/text.h"

namespace assay::report {

// For XML and HTML, both between tags and between an attribute's quotes. Markdown reads the same
// references, so `more` can add the characters that are special there.
inline std::string Escape(std::string_view text, std::string_view more = "") {
  std::string escaped;
  for (const char c : Printable(text)) {
    const bool special = std::string_view("<>&\"'\t").find(c) != std::string_view::npos ||
                         more.find(c) != std::string_view::npos;
    escaped += special ? "&#" + std::to_string(static_cast<int>(c)) + ";" : std::string(1, c);
  }
  return escaped;
}

}  // namespace assay::report
