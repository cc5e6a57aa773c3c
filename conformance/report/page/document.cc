#include "assay/conformance/report/page/document.h"

#include <fmt/core.h>

#include "assay/conformance/report/markup.h"

namespace assay::report {
namespace {

constexpr const char* kCommonStyle =
#include "common_css.inc"
    ;
constexpr const char* kCommonScript =
#include "common_js.inc"
    ;

// Nothing can then end the element that holds it, or start a comment there.
std::string ForScriptElement(const Json& json) {
  std::string text;
  for (const char c : Dump(json)) c == '<' ? text.append("\\u003c") : text.append(1, c);
  return text;
}

}  // namespace

std::string ToDocument(const Page& page, const Json& data) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}{}</style></head>
<body>{}
<main><noscript>The rest of this page needs JavaScript. {} has the same data.</noscript></main>
<script type="application/json" id="data">{}</script>
<script>{}{}</script>
</body></html>
)",
                     Escape(page.title), kCommonStyle, page.style, page.top, page.data_file,
                     ForScriptElement(data), kCommonScript, page.script);
}

}  // namespace assay::report
