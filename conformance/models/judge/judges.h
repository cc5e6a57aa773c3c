// What the judges of single ops share.
#pragma once

#include <cmath>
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
// The further error if they are added in a 16-bit type.
double NarrowSumBound(std::span<const double> terms, ElementType type, const Profile& profile);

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
