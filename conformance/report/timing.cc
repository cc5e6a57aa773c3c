#include "assay/conformance/report/timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace assay::report {
namespace {

// The logarithms of some times. Noise multiplies a time, so these are nearer to normal.
struct Sample {
  explicit Sample(const std::vector<double>& values) : size(values.size()) {
    const auto count = static_cast<double>(size);
    for (const double value : values) mean += std::log(value) / count;
    for (const double value : values)
      variance_of_mean += std::pow(std::log(value) - mean, 2) / std::max(count - 1, 1.0) / count;
  }

  size_t size;
  double mean = 0;
  double variance_of_mean = 0;
};

std::vector<double> Values(std::span<const Round> rounds, double Round::* field) {
  std::vector<double> values;
  for (const Round& round : rounds) values.push_back(round.*field);
  return values;
}

Comparison Interval(double mean, double variance, size_t size) {
  // Student's t at 99.9%, two-sided, from 1 degree of freedom. The last errs on the wide side for
  // more.
  constexpr std::array kT = {636.6, 31.60, 12.92, 8.610, 6.869, 5.959, 5.408, 5.041, 4.781, 4.587,
                             4.437, 4.318, 4.221, 4.140, 4.073, 4.015, 3.965, 3.922, 3.883, 3.850};
  constexpr double kWidest = 20;  // Keeps the ends finite, for JSON.
  const double reach =
      size < 2 ? kWidest
               : std::min(kT[std::min(size - 1, kT.size()) - 1] * std::sqrt(variance), kWidest);
  return {.ratio = std::exp(mean), .low = std::exp(mean - reach), .high = std::exp(mean + reach)};
}

}  // namespace

Comparison Comparison::OfTurns(std::span<const Round> ours, std::span<const Round> theirs) {
  std::vector<double> ratios;
  for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i)
    ratios.push_back(ours[i].run_seconds / theirs[i].run_seconds);
  const Sample sample(ratios);
  return Interval(sample.mean, sample.variance_of_mean, sample.size);
}

Comparison Comparison::OfRuns(std::span<const Round> ours, std::span<const Round> theirs) {
  const Sample now(Values(ours, &Round::run_seconds));
  const Sample then(Values(theirs, &Round::run_seconds));
  Comparison result = Interval(now.mean - then.mean, now.variance_of_mean + then.variance_of_mean,
                               std::min(now.size, then.size));
  const double drift =
      Median(Values(ours, &Round::host_seconds)) / Median(Values(theirs, &Round::host_seconds));
  (drift > 1 ? result.low : result.high) /= drift;
  return result;
}

Comparison::Finding Comparison::finding() const {
  if (low > kMargin) return Finding::kSlower;
  if (high < 1 / kMargin) return Finding::kFaster;
  return low >= 1 / kMargin && high <= kMargin ? Finding::kSame : Finding::kInconclusive;
}

std::string_view Name(Comparison::Finding finding) {
  constexpr std::array<std::string_view, 4> kNames = {"faster", "same", "slower", "inconclusive"};
  return kNames.at(static_cast<size_t>(finding));
}

double Timing::Median(double Round::* field) const { return report::Median(Values(rounds, field)); }

double Median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::string Duration(double seconds) {
  for (const auto& [scale, unit] :
       {std::pair(1e9, "ns"), std::pair(1e6, "us"), std::pair(1e3, "ms")}) {
    if (seconds * scale < 999.5) return fmt::format("{:.3g} {}", seconds * scale, unit);
  }
  return fmt::format("{:.3g} s", seconds);
}

}  // namespace assay::report
