#include "assay/conformance/report/case_id.h"

#include "assay/core/base/text.h"

namespace assay::report {
namespace {

// The tests of a file are "FILE#FUNCTION", and "FILE#FUNCTION#2" if a name comes again.
std::string_view WithoutFunction(std::string_view id) {
  size_t mark = id.rfind('#');
  if (mark == std::string_view::npos) return id;
  const std::string_view last = id.substr(mark + 1);
  const bool mark_is_in_path =
      last.find('/') != std::string_view::npos || MatchesGlob("*.mlir*", Lowercase(last));
  if (mark_is_in_path) return id;
  if (ParseInteger(last)) mark = id.substr(0, mark).rfind('#');
  return id.substr(0, mark);
}

}  // namespace

bool Matches(const std::string& pattern, std::string_view id) {
  const std::string under = pattern + (pattern.ends_with('/') ? "*" : "/*");
  return MatchesGlob(pattern, id) || MatchesGlob(under, id) ||
         MatchesGlob(pattern, WithoutFunction(id));
}

}  // namespace assay::report
