// The workloads that are whole models: those that `certify` judges, at the sizes of real ones.
#include <algorithm>
#include <cmath>

#include "assay/conformance/models/zoo/specimens.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/conformance/suites/performance/bench.h"
#include "assay/core/ir/passes/cost.h"

namespace assay::suite {
namespace {

namespace zoo = models::zoo;

double NumberAt(const HostArray& array, int64_t index) {
  return static_cast<double>(reference::Read(array, index).real());
}

// This is for gross errors only, and leaves room for every sum to be done in bf16.
void RequireLikeOracle(const programs::Problem& problem) {
  const HostArray expected = reference::Evaluate(problem.module, problem.inputs)[0];
  const HostArray actual = Bench::Run(problem.module, problem.inputs).at(0);
  double largest = 0;
  for (int64_t i = 0; i < expected.size(); ++i)
    largest = std::max(largest, std::abs(NumberAt(expected, i)));
  Bench::Require("at a small size, the size of result", 0, static_cast<double>(actual.size()),
                 static_cast<double>(expected.size()));
  for (int64_t i = 0; i < expected.size(); ++i)
    Bench::Require("at a small size, element", i, NumberAt(actual, i), NumberAt(expected, i),
                   largest / 10);
}

// The oracle would take minutes over the model that is timed, so it checks a small one.
template <typename Size>
void TimeModel(Bench& bench, programs::Problem (*make)(ElementType, uint64_t, const Size&),
               ElementType type, const Size& size) {
  programs::Problem problem = make(type, bench.seed(), size);
  const Executable executable = bench.Prepare(problem.module);
  std::vector<Buffer> arguments;
  for (const HostArray& input : std::exchange(problem.inputs, {}))
    arguments.push_back(Bench::device().Put(input));
  const HostArray result = bench.RunFirst(executable, arguments).at(0).ToHost();
  for (int64_t i = 0; i < result.size(); i += 97) {
    if (!std::isfinite(NumberAt(result, i)))
      Fail(ErrorCode::kInternal, "element {} is not finite, so the model was not timed", i);
  }
  RequireLikeOracle(make(type, bench.seed(), {}));
  bench.Time(executable, arguments);
  if (std::optional<report::Timing>& timing = bench.findings().timing)
    timing->flops = ir::EstimateCost(problem.module.Entry()).flops;
}

}  // namespace

void AddWholeModels(Level level, Workloads& workloads) {
  using enum ElementType;
  zoo::DecoderSize prefill{.gives_logits = true};
  zoo::ConvNetSize conv_net;
  zoo::ClassifierSize classifier;
  if (level != Level::kQuick) {
    prefill = {.sequences = 1,
               .new_tokens = 128,
               .cache_length = 256,
               .heads = 12,
               .head_width = 64,
               .mlp_width = 3072,
               .words = 8192,
               .blocks = 2,
               .gives_logits = true};
    conv_net = {.images = {4, 224, 224, 3}, .channels = {64, 128, 256, 512}};
    classifier = {.texts = 64,
                  .text_length = 128,
                  .vocabulary = 4096,
                  .embedding_width = 128,
                  .filters = 256};
  }
  zoo::DecoderSize decode = prefill;
  decode.new_tokens = 1;
  const auto add = [&](const char* name, auto make, ElementType type, const auto& size) {
    workloads.push_back({fmt::format("model/{}/{}", name, Name(type)),
                         [=](Bench& bench) { TimeModel(bench, make, type, size); }});
  };
  add("prefill", zoo::TransformerBlock, kF32, prefill);
  add("decode", zoo::TransformerBlock, kF32, decode);
  add("decode", zoo::TransformerBlock, kBF16, decode);
  add("conv_net", zoo::ResidualConvNet, kF32, conv_net);
  add("training_step", zoo::TrainingStep, kF32, classifier);
  add("training_step", zoo::TrainingStep, kBF16, classifier);
}

}  // namespace assay::suite
