#include "assay/conformance/report/case_id.h"

#include "assay/core/base/text.h"

namespace assay::report {
namespace {

// The tests of a file are "FILE#FUNCTION", and "FILE#FUNCTION#2" if a name comes again.
std::string_view WithoutFunction(std::string_view id) {
  // Both a path and a function's name may have any character.
  const size_t extension = Lowercase(id).find(".mlir#");
  const size_t last_part = id.rfind('/') + 1;
  return id.substr(0, id.find('#', extension == std::string::npos ? last_part : extension));
}

}  // namespace

bool Matches(const std::string& pattern, std::string_view id) {
  const std::string under = pattern + (pattern.ends_with('/') ? "*" : "/*");
  return MatchesGlob(pattern, id) || MatchesGlob(under, id) ||
         MatchesGlob(pattern, WithoutFunction(id));
}

}  // namespace assay::report
