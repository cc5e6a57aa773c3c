#include "assay/conformance/suites/async/gate.h"

#include <array>

#include "assay/conformance/suites/raw_calls.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/text/printer.h"

namespace assay::suite {
namespace {

constexpr double kShortestDelay = 0.15;  // In seconds.
constexpr std::array kDelayFactors = {1, 4, 16};

// Takes an array and a count. Gives back the array, after a loop that no compiler can drop.
ir::Module Delay(const ArrayType& type) {
  ir::Builder builder;
  const ir::Value x = builder.Parameter(type);
  const ir::Value count = builder.Parameter(ArrayType{ElementType::kI32, {}});
  const ir::Value ballast =
      Repeat(count, {ir::Iota(builder, {ElementType::kF32, {1 << 16}}, 0)},
             [](ir::Value /*step*/, const ir::Values& y) {
               return ir::Values{Apply(ir::OpKind::kSqrt, y[0] * y[0] + Like(y[0], 1))};
             })[0];
  const ir::Value sum = Sum(ballast, {0});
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
  const Executable delay = device.Compile(Program(ir::Print(Delay(contents.type()))));
  const Buffer input = device.Put(contents);
  const auto start = [&](int32_t count) {
    return delay(input, device.Put(Array<int32_t>::Scalar(count))).at(0);
  };
  static const int32_t kCount = CalibratedCount(kShortestDelay, start);
  std::vector<std::string> too_soon;
  for (const int factor : kDelayFactors) {
    Gate gate;
    gate.delayed_ = {start(kCount * factor)};
    const bool never_closed = gate.buffer().Ready().IsReady();
    if (never_closed && !may_block && factor > 1)
      return context.Miss("ASYNC-12", "Execute returned only once its long loop had ended");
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
