#include "assay/conformance/engine/bench/model.h"

#include "assay/conformance/inputs/convert.h"
#include "assay/conformance/suites/performance/bench.h"
#include "assay/core/ir/passes/cost.h"
#include "assay/core/ir/passes/inliner.h"

namespace assay::engine {
namespace {

// The arguments whose buffers a run may use up. Of a program that was not read, that is any.
std::vector<size_t> DonatedArguments(const Reading& reading, size_t count) {
  std::vector<size_t> donated;
  for (size_t i = 0; i < count; ++i) {
    if (reading.module) {
      const std::vector<ir::Attributes>& marks = reading.module->Entry().parameter_attributes;
      if (i >= marks.size()) break;
      if (marks[i].Find("tf.aliasing_output") == nullptr &&
          marks[i].Find("jax.buffer_donor") == nullptr)
        continue;
    }
    donated.push_back(i);
  }
  return donated;
}

// Zero if the program does not say.
double FlopsOf(const Reading& reading) {
  if (!reading.module) return 0;
  try {
    const ir::Cost cost = ir::EstimateCost(ir::Inline(*reading.module, reading.module->Entry()));
    return cost.unknowns == 0 ? cost.flops : 0;
  } catch (const Error&) {
    return 0;  // It is too large for our inliner, which is not the backend's failure.
  }
}

class ModelBench final : public suite::Bench {
 public:
  ModelBench(UserProgram model, uint64_t seed, double seconds)
      : Bench({.run = [this](Bench& /*self*/) { Measure(); }}, seconds),
        model_(std::move(model)),
        seed_(seed) {}

 private:
  void Measure() {
    // This is no test of the plugin's warnings, and each round would repeat them.
    const ScopedWarningFilters quiet("ignore");
    Reading reading = ReadProgram(ResolvedIn(context().folder, model_), /*needs_inputs=*/false);
    const SharedArrays arrays = LoadOrSeedInputs(reading, seed_);
    const Executable executable = Prepare(reading.program, device());

    std::vector<Buffer> arguments;
    arguments.reserve(arrays.size());
    for (const SharedArray& array : arrays) arguments.push_back(Put(*array));
    NoteIfNotFinite(RunFirst(executable, arguments));

    const auto run = [&] {
      const Executable::Execution execution = executable.Launch(arguments);
      execution.done.Wait();
      suite::AwaitAll(execution.outputs);
    };
    const std::vector<size_t> donated = DonatedArguments(reading, arrays.size());
    if (donated.empty()) {
      Time(run);
    } else {
      // To feed the results back would time other values in each run, and in the end perhaps NaN.
      TimeSingly(run, [&] {
        for (const size_t i : donated) arguments[i] = Put(*arrays[i]);
        suite::AwaitAll(arguments);
      });
    }
    if (findings().timing) findings().timing->flops = FlopsOf(reading);
  }

  // Nothing here knows the right answer, but a time for NaN may not be the model's.
  void NoteIfNotFinite(const std::vector<Buffer>& results) {
    for (size_t i = 0; i < results.size(); ++i) {
      if (inputs::IsFinite(results[i].ToHost())) continue;
      findings().note = fmt::format("result {} is not finite", i);
      return;
    }
  }

  UserProgram model_;
  uint64_t seed_;
};

}  // namespace

suite::CaseTest* MakeModelTest(const UserProgram& model, uint64_t seed, suite::Level level) {
  return new ModelBench(model, seed, level == suite::Level::kQuick ? 0.02 : 0.15);
}

}  // namespace assay::engine
