#include "assay/conformance/report/case_id.h"

#include <algorithm>
#include <array>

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

bool TestsACompiler(std::string_view id) {
  constexpr std::array kPatterns = {"abi/smoke/2_compile",
                                    "abi/smoke/3_run",
                                    "abi/compile/ill_typed",
                                    "abi/compile/unknown_op",
                                    "abi/executable/unknown_custom_call",
                                    "numerics/*",
                                    "vendor/*",
                                    "warnings/degraded/c128",
                                    "warnings/degraded/f64",
                                    "warnings/degraded/i64",
                                    "warnings/levels/*",
                                    "warnings/silence/compile",
                                    "warnings/silence/exit",
                                    "warnings/silence/load",
                                    "warnings/silence/run",
                                    "performance/*/growth"};
  return !id.starts_with(kTypeSmoke) && std::ranges::any_of(kPatterns, [&](const char* pattern) {
    return MatchesGlob(pattern, id);
  });
}

bool Matches(const std::string& pattern, std::string_view id) {
  const std::string under = pattern + (pattern.ends_with('/') ? "*" : "/*");
  return MatchesGlob(pattern, id) || MatchesGlob(under, id) ||
         MatchesGlob(pattern, WithoutFunction(id));
}

}  // namespace assay::report
