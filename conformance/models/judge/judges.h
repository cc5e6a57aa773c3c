// What the judges of single ops share.
#pragma once

#include <cmath>
#include <functional>
#include <set>
#include <span>

#include "assay/conformance/models/judge/numbers.h"
#include "assay/conformance/models/judge/verdict.h"

namespace assay::models {

// Each is in the file that it is named after. The last three give nothing for an op that is not of
// their kind.
Verdict JudgeElements(const Operation& operation, const Profile& profile);
std::optional<Verdict> JudgeProduct(const Operation& operation, const Profile& profile);
std::optional<Verdict> JudgeReduction(const Operation& operation, const Profile& profile);
std::optional<Verdict> JudgeSolver(const Operation& operation, const Profile& profile);

// What one number of a result should be.
struct Estimate {
  bool Allows(double actual) const { return actual == value || std::abs(actual - value) <= bound; }

  double value = 0;
  double bound = 0;
  double scale = 0;  // What its error is measured against.
};

// The sum of some terms, if they are added in any order in f32, or in the type if that is wider.
// Nothing if a sum may overflow, or a term is not finite.
std::optional<Estimate> SumOf(std::span<const double> terms, ElementType type,
                              const Profile& profile);

// Sums that a backend may have kept in a 16-bit type. That can explain a large error in any one of
// them, but not in most, and not one that scales them all alike.
class NarrowSums {
 public:
  NarrowSums(ElementType type, const Profile& profile) : format_(type), profile_(profile) {}

  // For a sum that misses the estimate. Gives the wider bound.
  double Add(std::span<const double> terms, const Estimate& estimate, double actual);
  bool AreCredibleTogether() const;

 private:
  // Of errors, each over what chance allows it.
  struct Moments {
    double squares = 0;
    double along_sums = 0;
  };

  Format format_;
  const Profile& profile_;
  std::set<double> sums_;  // Equal sums err alike, so they count once.
  double squares_ = 0;     // Of the sums.
  Moments actual_;
  Moments in_turn_;  // If the terms are added one by one, which is the worst usual order.
};

// Gives `judge` the NarrowSums of a 16-bit result. If they are not credible, it judges again with
// null.
Verdict JudgeSums(const Operation& operation, const Profile& profile,
                  const std::function<Verdict(NarrowSums*)>& judge);

// Gathers the numbers of one result into a verdict.
class Scorer {
 public:
  Scorer(const Operation& operation, size_t result, const char* requirement);

  double Actual(int64_t index) const { return actual_.At(index); }
  void Add(int64_t index, const Estimate& estimate);
  void AddTo(Verdict& verdict) const;

 private:
  const HostArray& array_;
  Numbers actual_;
  size_t result_;
  const char* requirement_;
  int64_t judged_ = 0;
  int64_t wrong_ = 0;
  double error_ = 0;
  double widest_ = 0;
  double worst_error_ = -1;  // Among the wrong ones.
  int64_t worst_index_ = 0;
  Estimate worst_;
};

}  // namespace assay::models
