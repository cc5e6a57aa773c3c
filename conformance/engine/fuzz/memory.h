// What a search has learnt, which lets it spend its time on new causes, and go on after a kill.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "assay/conformance/programs/forms.h"

namespace assay::engine {

struct FuzzMemory {
  static constexpr int kFormat = 1;

  // The traits of a shrunk program. Any program that has them all may well fail as that did.
  struct Trigger {
    // The chance that such a program is not worth running. It follows how often they fail, so a
    // trigger that says too little does not keep sound programs from running.
    double ChanceToSkip() const;

    programs::Traits traits;
    int64_t runs = 1;
    int64_t failures = 1;
  };

  // A missing file gives an empty memory.
  static FuzzMemory Load(const std::string& path);
  void Save(const std::string& path) const;

  // The places of the triggers that such a program has.
  std::vector<size_t> TriggersIn(const programs::Traits& traits) const;
  void Learn(const programs::Traits& traits);

  int64_t rounds = 0;    // That have been started.
  int64_t programs = 0;  // That have been judged.
  double seconds = 0;
  std::set<std::string> signatures;
  std::set<std::string> gists;  // Of errors and crashes.
  std::vector<Trigger> triggers;
};

}  // namespace assay::engine
