// Cases are data: they can be listed, filtered and sharded with no plugin loaded.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "assay/conformance/models/model.h"
#include "assay/conformance/policy/profile.h"
#include "assay/conformance/programs/problem.h"

namespace assay::suite {

class CaseTest;

// What the cases are written in terms of.
using policy::Bound;
using policy::Feature;
using policy::Features;
using policy::FeaturesOf;
using policy::Profile;

enum class Level { kQuick, kStandard, kFull };

// In the order of their values.
const std::vector<std::string>& LevelNames();
inline const std::string& Name(Level level) { return LevelNames()[static_cast<size_t>(level)]; }

enum class Isolation {
  kShared,  // It shares a worker with other cases.
  kFresh,   // It gets a new process.
  // Each of these gets a new process too, and fails unless that then exits cleanly.
  kCleanExit,   // After destroying the client.
  kSilentExit,  // Likewise, and it must write nothing meanwhile.
  kAbruptExit,  // With the client still alive.
};

// Every `count`th batch of a case's inputs, from the `index`th.
struct Part {
  int64_t index = 0;
  int64_t count = 1;
};

struct Case {
  std::string id;
  std::string requirement;          // Empty for a user's own program.
  std::function<CaseTest*()> make;  // GoogleTest owns the result.
  Level level = Level::kQuick;      // The least at which it runs.
  Features needs;
  Isolation isolation = Isolation::kShared;
  // For a case that is not the suite's, in place of `make`: the words from which a worker makes it.
  std::vector<std::string> recipe;
  // For a case made of programs, once it has crashed: the smallest self-checking program that it
  // can find for which `crashes` holds, or nothing.
  std::function<std::string(uint64_t seed, const Profile&, std::chrono::duration<double> time,
                            const std::function<bool(const std::string& program)>& crashes)>
      shrink_crash;
  // For a case of generated programs, which the supervisor judges and shrinks itself: those for a
  // seed.
  std::function<programs::Problems(uint64_t seed)> programs;
  int64_t devices = 1;  // How many those programs are for.
  // Likewise for a whole model, which it takes apart.
  std::function<models::Subject(uint64_t seed)> model;
  int64_t most_parts = 1;  // More for a case that is long enough to divide among shards.
  Part part;
  bool is_of_programs = false;  // So it has something to send in a run that only compiles.
};

// A case's own seed, from the run's.
uint64_t CaseSeed(uint64_t seed, const std::string& id);

using Cases = std::vector<Case>;

// The names of the suites, in the order in which they run.
const std::vector<std::string>& SuiteNames();

// Every case of a level, in the order in which they run.
Cases ListCases(Level level);

// Adds cases to that list while the program starts.
struct Registration {
  explicit Registration(Case single);
  explicit Registration(void (*generate)(Cases&));
};

}  // namespace assay::suite
