#include "assay/conformance/suites/performance/ratios.h"

#include <algorithm>
#include <cmath>

namespace assay::suite {

int RepeatFor(int most, double budget, const Work& work) {
  int count = 0;
  for (double spent = 0; count < most && spent < (count < 3 ? 1 : budget); ++count)
    spent += Seconds(work);
  return count;
}

double Fastest(const Work& work) {
  double least = HUGE_VAL;
  RepeatFor(200, 0.05, [&] { least = std::min(least, Seconds(work)); });
  return least;
}

std::string ExpectRatioAtMost(double limit, std::string_view subject, std::string_view baseline,
                              const std::function<Timing()>& measure) {
  Timing timing = measure();
  for (int attempt = 1; attempt < kAttempts && timing.subject > limit * timing.baseline; ++attempt)
    timing = measure();
  std::string figures =
      fmt::format("{} took {:.1f} us, and {} {:.1f} us: a ratio of {:.3g}, against a limit of {}",
                  subject, timing.subject * 1e6, baseline, timing.baseline * 1e6,
                  timing.subject / timing.baseline, limit);
  if (timing.subject > limit * timing.baseline) ADD_FAILURE() << figures;
  return figures;
}

Work RunAndWait(Executable executable, std::vector<Buffer> arguments) {
  return [executable = std::move(executable), arguments = std::move(arguments)] {
    executable(arguments)[0].Ready().Wait();
  };
}

}  // namespace assay::suite
