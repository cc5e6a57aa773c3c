// How a program went wrong on a backend.
#pragma once

#include <string>

#include "assay/conformance/programs/judge/tracked.h"

namespace assay::programs {

struct Failure {
  enum class Kind { kWrong, kError, kUnsupported, kCrash, kTimeout };

  static Failure OfMiss(const Miss& miss, Arrays results);
  static Failure OfWrongTypes();

  // Whether this, from a shrunk program, may have the original's cause.
  bool IsLike(const Failure& original) const;

  Kind kind = Kind::kWrong;
  std::string message;
  std::string gist;  // Of an error, or of a crash's last words.
  // These are for wrong results.
  Miss miss;
  Arrays results;
};

// The first words of a complaint, without those that depend on the program: numbers, shapes and the
// names of values.
std::string GistOfError(std::string_view message);
// The same for the line of a process's output that says why it died. Empty if none does.
std::string GistOfCrash(std::string_view output);

// The name of a cause, from its shrunk program: "fuzz/wrong/pad.crops+reduce_window.pads". An error
// or a crash that says something is named by a digest of that, after its source file or its ops.
std::string Signature(const Candidate& shrunk, const Failure& failure);

}  // namespace assay::programs
