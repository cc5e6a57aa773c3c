#include <cmath>

#include "assay/conformance/models/judge/judges.h"
#include "assay/conformance/reference/scalar.h"

namespace assay::models {

std::optional<Estimate> SumOf(std::span<const double> terms, ElementType type,
                              const Profile& profile) {
  double sum = 0;
  double mass = 0;
  double squares = 0;
  double peak = 0;
  for (const double term : terms) {
    sum += term;
    mass += std::abs(term);
    squares += term * term;
    peak = std::max(peak, std::abs(sum));
  }
  const double scale = std::max(std::abs(sum), std::min(std::sqrt(squares), mass));
  if (!IsInexact(type)) {
    const bool fits = mass < 0x1p53 && mass <= reference::GreatestInteger(type) &&
                      sum >= reference::LeastInteger(type);
    return fits ? std::optional(Estimate{sum, 0, scale}) : std::nullopt;
  }
  static const Format kF32(ElementType::kF32);
  const Format format(type);
  // A result of 16 bits or fewer is out of range long before the f32 sum behind it is.
  const double largest = ByteWidth(type) <= 2 ? 2 * std::abs(sum) : mass;
  if (!(largest < format.largest) || !(mass < std::max(format.largest, kF32.largest)))
    return std::nullopt;
  // This sum is of doubles, so it errs as much as a backend's f64 one.
  const double unit = type == ElementType::kF64 ? format.epsilon : kF32.epsilon / 2;
  const auto count = static_cast<double>(terms.size());
  const double roundings = std::min(count * mass, count * peak + 4 * std::sqrt(count) * mass);
  const double underflow =
      format.least_normal + count * std::min(format.least_normal, kF32.least_normal);
  const double bound = profile.Factor(policy::Bound::kSum) * unit * roundings;
  return Estimate{sum, bound + format.Ulp(sum) + underflow, scale};
}

double NarrowSums::Add(std::span<const double> terms, const Estimate& estimate, double actual) {
  const double total = estimate.value;
  double sum = 0;
  double rounded = 0;
  double forwards = 0;
  double backwards = 0;
  for (const double term : terms) {
    backwards += term * term + (total - sum) * (total - sum);
    sum += term;
    forwards += term * term + sum * sum;
    const double ulp = format_.Ulp(rounded + term);
    rounded = std::rint((rounded + term) / ulp) * ulp;
  }
  // Terms of one sign are lost altogether once the sum is large, which chance does not cover.
  const double stall = std::abs(rounded - total);
  const double chance = 1.5 * format_.epsilon * std::sqrt(std::max(forwards, backwards));
  const double flushed = profile_.may_flush_subnormals() ? format_.least_normal : 0;
  const double bound = estimate.bound + flushed * static_cast<double>(terms.size());
  const double excess = std::abs(actual - total) - bound;
  if (excess > 0 && chance > 0 && sums_.insert(total).second) {
    const auto add = [&](double error, Moments& moments) {
      moments.squares += std::pow(error / chance, 2);
      moments.along_sums += error / chance * total / chance;
    };
    squares_ += std::pow(total / chance, 2);
    add(std::copysign(excess, actual - total), actual_);
    add(rounded - total, in_turn_);
  }
  return bound + profile_.Factor(policy::Bound::kSum) * (stall + chance);
}

// What chance allows one sum is about six standard deviations.
bool NarrowSums::AreCredibleTogether() const {
  const double factor = profile_.Factor(policy::Bound::kSum);
  const double noise = std::sqrt(static_cast<double>(sums_.size())) / 6 + 1;
  return std::sqrt(actual_.squares) <= factor * (std::sqrt(in_turn_.squares) + noise) &&
         std::abs(actual_.along_sums) <=
             factor * (std::abs(in_turn_.along_sums) + std::sqrt(squares_));
}

Verdict JudgeSums(const Operation& operation, const Profile& profile,
                  const std::function<Verdict(NarrowSums*)>& judge) {
  const ElementType type = operation.results[0]->element();
  if (!IsFloat(type) || ByteWidth(type) > 2) return judge(nullptr);
  NarrowSums narrow(type, profile);
  const Verdict verdict = judge(&narrow);
  return !verdict.misses.empty() || narrow.AreCredibleTogether() ? verdict : judge(nullptr);
}

}  // namespace assay::models
