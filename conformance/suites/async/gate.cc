#include "assay/conformance/suites/async/gate.h"

#include <array>
#include <map>

#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

constexpr double kShortestDelay = 0.15;  // In seconds.
constexpr std::array kDelayFactors = {1, 4, 16};
constexpr int32_t kMostProducts = 64;

// Gives back its first argument, after products of its second that no compiler can drop. It has no
// loop, which a sound backend may run from the host.
ir::Module Delay(const ArrayType& type, const ArrayType& matrix_type, int32_t products) {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(type);
  const ir::Value matrix = builder.Parameter(matrix_type);
  ir::Value ballast = matrix;
  for (int32_t i = 0; i < products; ++i) ballast = MatrixProduct(ballast, matrix) + matrix;
  const ir::Value sum = Sum(ballast, {0, 1});
  return builder.Finish({Select(Compare(sum, "LT", Like(sum, 0)), -x, x)});
}

bool CanHold(const Device& device) {
  const auto error = ErrorFrom([&] {
    test::HeldBuffer(device, test::Ramp<float>(1), test::Environment().patience).Release();
  });
  return !error || error->code() != ErrorCode::kUnimplemented;
}

}  // namespace

void Gate::Around(CaseContext& context, const Array<float>& contents, Calls calls,
                  const std::function<void(Gate&)>& body) {
  const Device& device = test::Environment().devices.at(0);
  const bool may_block = calls == Calls::kMayBlock;
  if (CanHold(device)) {
    Gate gate;
    gate.held_.emplace(device, contents, test::Environment().patience / (may_block ? 20 : 4),
                       /*may_block=*/true);
    body(gate);
    if (gate.has_opened_by_itself_ && !may_block)
      ADD_FAILURE() << "a call waited for an input that had no data yet";
    for (const std::string& what : gate.too_soon_)
      context.Miss("ASYNC-3", what + " before its input had any data");
    return;
  }

  context.findings.timed = true;
  const std::optional<LongProduct> step = LongProduct::On(device, kShortestDelay / 32);
  if (!step) GTEST_SKIP() << "the device is too fast: no product keeps an input pending";
  const Buffer input = device.Put(contents);
  std::map<int32_t, Executable> delays;
  const auto start = [&](int32_t count) {
    if (!delays.contains(count)) {
      const ir::Module delay = Delay(input.type(), step->argument.type(), count);
      delays.emplace(count, device.Compile(Program(ir::Print(delay))));
    }
    return delays.at(count)(input, step->argument).at(0);
  };
  const int32_t count = CalibratedCount(kShortestDelay, start, kMostProducts);
  std::vector<std::string> too_soon;
  for (const int factor : kDelayFactors) {
    Gate gate;
    gate.delayed_ = {start(count * factor)};
    const bool never_closed = gate.buffer().Ready().IsReady();
    if (never_closed && !may_block && factor > 1)
      return context.Miss("ASYNC-11", "Execute returned only once its long work had ended");
    body(gate);
    test::Await(gate.buffer().Ready());
    too_soon = gate.too_soon_;
    if (may_block || (too_soon.empty() && !never_closed)) return;
  }
  for (const std::string& what : too_soon)
    ADD_FAILURE() << what << " at once, though its input takes over "
                  << kShortestDelay * kDelayFactors.back() << " s to compute";
}

void Gate::ExpectPending(const Future& future, const std::string& what) {
  ExpectNotYet(future.IsReady(), what + " was ready");
}

void Gate::ExpectNotYet(bool has_happened, const std::string& what) {
  if (has_happened && (!held_ || held_->IsHeld())) too_soon_.push_back(what);
}

void Gate::Open() {
  if (!held_) return;
  has_opened_by_itself_ = !held_->IsHeld();
  held_->Release();
}

}  // namespace assay::suite
