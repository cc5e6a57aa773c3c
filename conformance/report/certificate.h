// Certificates, and the bundles that hold them. docs/certificates.md says what they prove.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/report/report.h"

namespace assay::report {

// It goes up with any change to the ids of the cases at `standard` or `full`.
inline constexpr int kSuiteVersion = 2;

// Of the suite's own cases among these, in any order.
std::string DigestOfSuite(std::vector<std::string> ids);
// What that is for the whole of a level, at this or an earlier version. Empty if it is not known.
std::string_view KnownDigest(int suite_version, std::string_view level, bool compiler_only = false);

// Empty if the config has earned one.
std::string WhyNoCertificate(const Report& report, const ConfigReport& config);

// The certificate's headline, or why there is none. Empty unless the run is of the suite.
std::string CertificateLine(const Report& report, const ConfigReport& config);

// For a finished run of the suite: writes certificate.json if a config has earned it, and
// SHA256SUMS.
void Seal(const Report& report, const std::string& folder);
// Removes those two.
void Unseal(const std::string& folder);

struct Verification {
  std::vector<std::string> problems;  // With any, nothing else can be trusted.
  std::vector<std::string> headlines;
  std::vector<std::string> refusals;  // For each config that has no certificate, why.
  std::vector<std::string> unlisted;  // Files in the folder that the sums do not vouch for.
};
Verification Verify(const std::string& folder);

}  // namespace assay::report
