// What the performance cases are written with. Each compares two measurements from the same run, so
// no machine is too slow to pass. Noise only ever adds time, so a measurement is the least of
// several, and a relation must fail in every one of a few attempts.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/conformance/suites/performance/bench.h"

namespace assay::suite {

inline constexpr int kAttempts = 4;

// Runs the work up to `most` times, stopping early once `budget` seconds are spent. It runs three
// times at least, unless that takes over a second. Returns how often.
int RepeatFor(int most, double budget, const Work& work);

double Fastest(const Work& work);

struct Timing {
  double subject;
  double baseline;
};

// Returns a note of the figures.
std::string ExpectRatioAtMost(double limit, std::string_view subject, std::string_view baseline,
                              const std::function<Timing()>& measure);

Work RunAndWait(Executable executable, std::vector<Buffer> arguments);

}  // namespace assay::suite
