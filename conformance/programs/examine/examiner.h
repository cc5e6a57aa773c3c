// From many programs, by way of a backend, to one small program for each cause of failure.
#pragma once

#include <functional>
#include <set>
#include <span>

#include "assay/conformance/programs/examine/failure.h"

namespace assay::programs {

// Where programs run. It must survive whatever they do to the plugin.
class Backend {
 public:
  struct Outcome {
    Arrays results;
    std::optional<Failure> failure;      // Any but a wrong result.
    bool has_run = true;                 // Otherwise it was only compiled, and has no results.
    std::vector<Arrays> other_versions;  // Where several devices' copies of the results differ.
  };

  virtual ~Backend() = default;

  // With `is_patient`, the user's time limit holds. Otherwise it may give up on a run that takes
  // far longer than the others have.
  virtual Outcome Run(const Problem& problem, bool is_patient) = 0;
  // The next run gets a new process.
  virtual void Restart() = 0;
};

struct Suspect {
  Candidate candidate;
  Failure failure;
};

struct Finding {
  // Its signature and its ops. A signature may stand for programs that are nothing alike.
  std::string Key() const;

  std::string signature;
  Suspect shrunk;
  bool is_flaky = false;  // It did not fail again in a new process.
};

class Examiner {
 public:
  using Recognizer = std::function<bool(const Finding&)>;
  using Filter = std::function<bool(const Failure&)>;

  // With `may_drop_windows`, it asks the backend once what it does with a scatter window that is
  // partly out of range, and holds all its programs to that.
  Examiner(Backend& backend, double shrink_seconds, bool may_drop_windows = false)
      : backend_(backend), shrink_seconds_(shrink_seconds) {
    if (!may_drop_windows) part_windows_ = PartWindows::kClipped;
  }

  // Runs the programs as one module and, if that fails, in halves. It gives those that fail alone,
  // and any group that fails only as a group. A crash or an error that is not `of_interest` is not
  // followed, and the programs that were with it go untested.
  std::vector<Suspect> Sift(std::span<const Candidate* const> all, const Filter& of_interest = {});

  // Shrinks it, until it is as small as it gets or `is_known`. Nothing if it
  // was only slow.
  std::optional<Finding> Explain(const Suspect& suspect, const Recognizer& is_known);

  // Whether the program has a type that the backend was found to lack altogether. That is looked
  // into once something is unsupported.
  bool NeedsMissingType(const Problem& problem) const;
  const std::set<ElementType>& missing_types() const { return missing_types_; }

  int64_t programs_passed() const { return programs_passed_; }

 private:
  // Throws as Expected::Of does.
  Candidate InTheBackendsWay(const Problem& problem, const Expected& expected);
  std::vector<Suspect> SiftInHalves(std::span<const Candidate* const> all,
                                    const Filter& of_interest);
  std::optional<Failure> Run(const Problem& problem, const Expected& expected,
                             bool is_patient = false);
  std::vector<Suspect> SiftWrong(const std::vector<const Candidate*>& candidates,
                                 std::span<const HostArray> results);
  void FindMissingTypes();

  Backend& backend_;
  double shrink_seconds_;
  std::optional<PartWindows> part_windows_;
  bool has_probed_ = false;
  std::set<ElementType> missing_types_;
  int64_t programs_passed_ = 0;
};

}  // namespace assay::programs
