// How far may two sound runs of a model differ? Beside the plain op-by-op run go a few shadow runs,
// in which each op is given the errors that it may make. They show how far those errors spread.
// docs/models.md derives the bound.
#pragma once

#include <span>

#include "assay/conformance/models/judge/numbers.h"
#include "assay/conformance/models/judge/verdict.h"

namespace assay::models {

inline constexpr size_t kShadows = 3;

// A sound run is no further from the plain one than this many times the furthest shadow.
inline constexpr double kMargin = 4;

// One of a model's values, in the plain run and in each shadow.
struct Value {
  const SharedArray& In(size_t shadow) const { return shadows.empty() ? plain : shadows[shadow]; }

  SharedArray plain;
  SharedArrays shadows;  // None if each would be the plain one.
  Finiteness finiteness = Finiteness::kFinite;
  bool is_constant = false;
  bool is_open = false;  // Sound runs may give anything.
};
using Values = std::vector<Value>;

// The root mean square of the shadows' distances, as Distance measures them, from a sample.
double SpreadOf(const Value& value);

// Which errors the shadows are given.
struct Leeway {
  // Those that the profile allows, and not only those that each op was seen to make by itself.
  bool is_generous = false;
  Factors factors = Factors::kWhole;  // The fewest bits that any product of the model has kept.
  uint64_t seed = 0;
};

// The errors of one run of one op.
class Disturbance {
 public:
  // `used` is in the order of ir::UsedValues. It must outlive this.
  Disturbance(const Operation& operation, std::span<const Value> used, const Verdict& verdict,
              const Profile& profile, const Leeway& leeway);

  SharedArray Operand(size_t index, size_t shadow) const;
  SharedArray Result(const SharedArray& result, size_t shadow) const;

 private:
  void SizeForSums(const Operation& operation, const Verdict& verdict, const Leeway& leeway);
  SharedArray Pushed(size_t index, size_t shadow) const;

  const ir::Op& op_;
  std::span<const Value> used_;
  uint64_t seed_;
  bool is_generous_;
  std::vector<int64_t> operand_ulps_;
  int64_t result_ulps_ = 0;
  bool jumps_;
  bool may_overflow_ = false;
};

// From the plain run's array. Each float's distance is taken over its size plus the array's typical
// size. For integers, both measures are the number that differ.
struct Distance {
  double largest = 0;
  double root_mean_square = 0;
  int64_t element = 0;  // The furthest.
};

// Another run's array beside a value. Elements that some shadow leaves open do not count.
struct Standing {
  static Standing Of(const HostArray& other, const Value& value);

  // Takes in what other shadows of the same value show.
  void Add(const Standing& more);
  // Over 1 if the other run is too far off.
  double Excess() const;
  // The largest distance that is allowed to a float of this value.
  double BoundAt(double plain) const;

  Distance other;
  Distance shadows;  // The furthest by each measure.
  double typical = 1;
  bool is_whole = true;  // Every element counted.
};

}  // namespace assay::models
