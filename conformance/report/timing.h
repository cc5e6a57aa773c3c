// What `assay bench` measured of one workload on one config. docs/performance.md has the method.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace assay::report {

// One worker's turn.
struct Round {
  double run_seconds = 0;  // The median of its runs.
  double compile_seconds = 0;
  double trace_seconds = 0;
  double host_seconds = 0;  // Of a fixed piece of the host's own work, which shows how busy it was.
  int64_t runs = 0;
  double peak_bytes = 0;  // How much more memory was in use during the first run. Zero if unknown.
};

// A run time over a baseline's.
struct Comparison {
  enum class Finding { kFaster, kSame, kSlower, kInconclusive };

  // Times within this factor of each other count as the same.
  static constexpr double kMargin = 1.25;

  // For rounds that took turns, which are compared pair by pair.
  static Comparison OfTurns(std::span<const Round> ours, std::span<const Round> theirs);
  // For those of an earlier run. The interval also covers any change in the host's own speed.
  static Comparison OfRuns(std::span<const Round> ours, std::span<const Round> theirs);

  Finding finding() const;

  std::string baseline;
  double ratio = 1;
  double low = 0;  // The ends of the 99.9% confidence interval.
  double high = 0;
};

std::string_view Name(Comparison::Finding finding);

struct Timing {
  double Median(double Round::* field) const;

  std::vector<Round> rounds;
  double flops = 0;  // That one run must do, and the bytes that it must read and write.
  double bytes = 0;
  std::optional<Comparison> comparison;
};

// What a device does in a second, at a large matrix product and at streaming through memory.
struct Peak {
  double flops = 0;
  double bytes = 0;
};

double Median(std::vector<double> values);

// "1.25 ms"
std::string Duration(double seconds);

}  // namespace assay::report
