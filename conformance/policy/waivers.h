// Known failures that do not fail a run. docs/profiles.md describes the file.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/report/report.h"

namespace assay::policy {

class Waivers {
 public:
  static constexpr int64_t kFormat = 1;

  // `today` is as in "2027-01-31". A waiver holds to the end of the day on which it expires.
  Waivers(const std::vector<std::string>& paths, const std::string& today);

  // Turns a failure into `waived`, and a pass into `unexpected_pass`, if a waiver covers it. A
  // case of generated programs is covered too if each of its signatures is.
  void Apply(const report::Report& report, const std::string& config,
             report::CaseResult& result) const;

  // A line for each that has expired, and for each pattern that matches none of these.
  std::vector<std::string> Idle(const report::Report& plan,
                                const std::vector<std::string>& ids) const;

  // Changes whenever what they cover does.
  std::string Digest() const;

  // A file that waives all that fails in the report, and keeps the terms of what these have waived.
  std::string For(const report::Report& report) const;

 private:
  struct Waiver {
    bool IsFor(const std::string& config) const;

    std::string place;
    std::vector<std::string> cases;
    std::vector<std::string> configs = {"*"};
    std::string reason;
    std::string expires;
    bool flaky = false;  // It may pass too.
    bool expired = false;
  };

  // The first that is in force for the case, or null.
  const Waiver* Find(const std::string& config, const std::string& id) const;

  std::vector<Waiver> waivers_;
};

}  // namespace assay::policy
