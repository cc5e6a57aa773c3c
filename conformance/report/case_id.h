// What can be told from the id of a case.
#pragma once

#include <string>
#include <string_view>

namespace assay::report {

// The ids of the results for a crash or a hang outside any case, and for a device that one has
// broken.
inline constexpr const char* kHealthCase = "abi/health";
inline constexpr const char* kStartCase = "abi/start";
inline constexpr const char* kExitCase = "abi/exit";
inline bool IsOutsideAnyCase(std::string_view id) {
  return id == kHealthCase || id == kStartCase || id == kExitCase;
}

// A signature names one cause of failure among generated programs. In `assay fuzz` it is the id of
// a case, as is the search itself.
inline constexpr std::string_view kSignaturePrefix = "fuzz/";
inline constexpr const char* kSearchCase = "fuzz/search";

// The id of a cause in a model names the ops that are to blame. `assay compare` also has a case for
// each model, which says what was judged, and does not itself fail.
inline constexpr std::string_view kBlamePrefix = "compare/";
inline constexpr std::string_view kSurveyPrefix = "compare/survey/";

// Whether it names a cause, which is a case only in a run that meets it.
inline bool IsOfACause(std::string_view id) {
  return id.starts_with(kSignaturePrefix) || id.starts_with(kBlamePrefix);
}

// Smoke cases run first, and what then fails as one has is put down to that. The basic ones move an
// array, compile and run, and each type has a round trip.
inline bool IsBasicSmoke(std::string_view id) { return id.starts_with("abi/smoke/"); }
inline constexpr std::string_view kTypeSmoke = "numerics/round_trip/";
inline bool IsSmoke(std::string_view id) { return IsBasicSmoke(id) || id.starts_with(kTypeSmoke); }

// Whether a case of the suite says anything of a compiler behind the bridge. The others would test
// only the bridge, and are left out.
bool TestsACompiler(std::string_view id);

// How filters, waivers and budgets name cases. A pattern must match the id, something that the id
// lies under, or the file of which the case is one test.
bool Matches(const std::string& pattern, std::string_view id);

}  // namespace assay::report
