// Trying a model, or a part of one, on a backend.
#pragma once

#include "assay/conformance/models/walk.h"

namespace assay::models {

// Finds the first place in a walk beyond which the shadows say little: an op whose results are
// open, a choice of indices that rounding can decide, or a leap in the shadows' spread.
class Horizon {
 public:
  void Pass(const ir::Op& op, const Values& used, const Values& results);

  // How many ops, other than constants, lie before it. Never zero, and nothing if it is the end.
  std::optional<size_t> ops() const { return ops_ == passed_ ? std::nullopt : ops_; }

 private:
  size_t passed_ = 0;
  std::optional<size_t> ops_;
};

struct Inspection {
  std::optional<Failure> failure;
  SharedArrays actual;      // What the backend gave, if it ran.
  SharedArrays op_by_op;    // What the ops gave one at a time, if they were compared with that.
  double error = 0;         // Of a wrong result, over the size of the right one.
  double bound = 0;         // On the error of the wrong element.
  double widest_bound = 0;  // On that of any element of its array.
  bool is_loose = false;    // Its bound could hide an error that a smaller part's would show.
  Horizon horizon;
};

class Inspector {
 public:
  Inspector(Machine& machine, const Profile& profile, uint64_t seed)
      : walker_(machine, profile), leeway_{.seed = seed} {}

  Walker& walker() { return walker_; }

  // Once the model's products have been seen to keep no more bits than these.
  void Expect(Factors factors) { leeway_.factors = factors; }

  // With new errors at each call.
  Leeway NextLeeway(bool is_generous);

  // Only runs the model whole.
  Inspection Run(const Model& model, bool is_patient = false);

  // Runs it whole, and holds that to what its ops give one at a time.
  Inspection Compare(const Model& model, bool is_generous, bool is_patient = false);
  // The same, for a whole run that has been made.
  Inspection Compare(SharedArrays actual, const Model& model, bool is_generous);

  // Runs the ops one at a time, and gives the first that fails or misses this requirement.
  Inspection JudgeOps(const Model& model, std::string_view requirement);

  // Whether the results are near to those of the model in f64. A backend may keep more bits between
  // two ops than their types have, which can make a great difference.
  bool IsNearerToExact(const Model& model, const SharedArrays& actual);

 private:
  Walker walker_;
  Leeway leeway_;
};

// Of each result of a whole run.
using Standings = std::vector<Standing>;
Standings StandingsOf(const SharedArrays& actual, const Values& op_by_op);
double ExcessOf(const Standings& standings);
bool IsLoose(const Standings& standings, const SharedArrays& results);

}  // namespace assay::models
