// What a search has learnt, which lets it spend its time on new causes, and go on after a kill.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "assay/conformance/programs/examine/examiner.h"
#include "assay/conformance/programs/forms.h"

namespace assay::engine {

struct FuzzMemory {
  static constexpr int kFormat = 1;

  // The traits that all the programs which shrank to one outline had. Any program that has them all
  // may well fail as those did.
  struct Trigger {
    // The chance that such a program is not worth running. It follows how often they fail, so a
    // trigger that says too little does not keep sound programs from running.
    double ChanceToSkip() const;

    programs::Traits traits;
    double cost = 1;  // Of a failure, in programs that pass.
    int64_t runs = 1;
    int64_t failures = 1;
  };

  // Where it is kept in a report's folder.
  static std::string PathIn(const std::string& out, const std::string& config);
  // A missing file, or one of another run, gives an empty memory.
  static FuzzMemory Load(const std::string& path, const std::string& run);
  void Save(const std::string& path) const;

  // With its details, and what its results rest on.
  static programs::Traits TraitsOf(const programs::Candidate& candidate);

  // Those that such a program has.
  std::vector<Trigger*> TriggersIn(const programs::Traits& traits);
  // `traits` are those of the program before it was shrunk.
  void Learn(const programs::Finding& finding, const programs::Traits& traits);

  std::string run;       // Its seed and its shard.
  int64_t rounds = 0;    // That have been started.
  int64_t programs = 0;  // That have been judged.
  double seconds = 0;
  std::set<std::string> signatures;
  std::set<std::string> gists;              // Of errors and crashes.
  std::map<std::string, Trigger> triggers;  // By the keys of findings.
};

}  // namespace assay::engine
