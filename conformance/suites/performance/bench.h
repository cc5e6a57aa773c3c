// What a workload is written with.
#pragma once

#include <functional>

#include "assay/conformance/suites/case_fixture.h"
#include "assay/conformance/suites/performance/workload.h"
#include "assay/core/base/fail.h"
#include "assay/core/trace/jit.h"

namespace assay::suite {

using Work = std::function<void()>;

double Seconds(const Work& work);
void AwaitAll(const std::vector<Buffer>& buffers);

class Bench : public CaseTest {
 public:
  Bench(Workload workload, double seconds) : workload_(std::move(workload)), seconds_(seconds) {}

  using CaseTest::findings;
  using CaseTest::profile;

  // Traces and compiles, and adds the time of each to the round's.
  template <typename Signature, typename... Types>
  Executable Prepare(const Jit<Signature>& function, const Device& target, const Types&... types) {
    round_.trace_seconds += Seconds([&] { function.Export(types...); });
    round_.compile_seconds += Seconds([&] { function.Compile(target, types...); });
    return function.Compile(target, types...);
  }

  Executable Prepare(const Program& program, const Device& target);
  Executable Prepare(const ir::Module& module);

  // An executable's first run, whose peak of memory is the round's.
  std::vector<Buffer> RunFirst(const Executable& executable, const std::vector<Buffer>& arguments);

  // Runs a module, and adds nothing to the round.
  using CaseTest::Run;
  uint64_t seed() const { return context().seed; }

  // From -1 to 1, and whole numbers from `least` to `most`. They follow from the case's seed.
  Array<float> Uniform(const Dims& dims);
  Array<float> Whole(const Dims& dims, int least, int most);

  // Ends the workload as skipped, unless the host has this much to spare.
  static void NeedMemory(double bytes);

  // Throws unless they are within `tolerance`, so that a wrong result is never timed.
  static void Require(std::string_view what, int64_t index, double actual, double expected,
                      double tolerance = 0) {
    if (!(std::abs(actual - expected) <= tolerance)) Wrong(what, index, actual, expected);
  }

  // Runs `work` again and again. `settle` waits for what that leaves running, and is not timed.
  void Time(const Work& work, const Work& settle = {});
  // The same for one run of an executable, until its outputs are ready.
  void Time(const Executable& executable, const std::vector<Buffer>& arguments);
  // For work that uses something up. `renew` comes before each run, and is not timed.
  void TimeSingly(const Work& work, const Work& renew);

  double trace_seconds() const { return round_.trace_seconds; }

 private:
  void Body() override;
  void Record(const std::vector<double>& samples, int64_t batch);
  uint32_t NextBits();
  [[noreturn]] static void Wrong(std::string_view what, int64_t index, double actual,
                                 double expected);

  Workload workload_;
  double seconds_;  // For which it is timed.
  report::Round round_;
  uint64_t state_ = 0;
};

}  // namespace assay::suite
