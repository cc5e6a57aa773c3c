// Running a model one op at a time, through its loops, branches and calls.
#pragma once

#include <functional>
#include <map>

#include "assay/conformance/models/machine.h"
#include "assay/conformance/models/shadows.h"

namespace assay::models {

// A loop is followed until it has run this many ops. The backend then runs the rest of it whole.
inline constexpr int64_t kMostOpsInALoop = 20'000;

// One run of one op.
struct Step {
  const ir::Op& op;  // The model's own.
  const Model& alone;
  std::span<const Value> used;
  const Values& results;
  const Verdict& verdict;
  // If the op does not run by itself. The results are then the oracle's.
  const std::optional<Failure>& failure;
};

struct Watcher {
  std::function<void(const Step&)> stepped;
  // Before some runs of each region of `op`, or of the function that it calls: the first, and each
  // whose number is a power of two.
  std::function<void(const ir::Op& op, int64_t run, const Model& region)> entered;
  // After each op of the entry itself, with all that it ran.
  std::function<void(const ir::Op& op, const Values& used, const Values& results)> passed;
};

class Walker {
 public:
  Walker(Machine& machine, const Profile& profile) : machine_(machine), profile_(profile) {}

  // With shadows, an op is judged only to size its errors, so one like it may stand for it.
  enum Depth { kUnjudged, kJudged, kWithShadows, kJudgedWithShadows };

  // Gives the model's results.
  Values Walk(const Model& model, Depth depth, const Leeway& leeway = {},
              const Watcher& watcher = {});

  // The plain values of some of the model's values.
  SharedArrays ValuesOf(const Model& model, const std::vector<ir::ValueId>& values);

  // Runs a program that has the model's inputs and results, and checks the latter's types.
  Machine::Execution Execute(std::string_view code, const Model& model, Machine::Manner manner);

 private:
  class Journey;

  Machine& machine_;
  const Profile& profile_;
  // The programs of ops that have failed by themselves. Each crash would cost a new process.
  std::map<std::string, Failure> refused_;
  // By program: the most that its ops have been seen to err, with no misses.
  std::map<std::string, Verdict> habits_;
};

SharedArrays PlainArrays(std::span<const Value> values);

}  // namespace assay::models
