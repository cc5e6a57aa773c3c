// The judge of quantized results. Backends compute them in floats, as the specification does, or in
// integers with a rounded multiplier. So each is measured in steps, from the value before any
// rounding.
#include "assay/conformance/reference/quantized.h"

#include <algorithm>

#include "assay/conformance/programs/judge/judges.h"
#include "assay/conformance/reference/interpreter.h"
#include "assay/core/base/fail.h"

namespace assay::programs {
namespace {

using reference::Read;
using reference::Wide;

HostArray InF64(const HostArray& array) {
  HostArray wide({ElementType::kF64, array.dims()});
  for (int64_t i = 0; i < array.size(); ++i) reference::Write(wide, i, Read(array, i));
  return wide;
}

void Unquantize(ir::Region& region, const ir::Types& types) {
  for (ir::Op& op : region.ops) {
    for (ir::Region& inner : op.regions) Unquantize(inner, types);
    if (op.kind == ir::OpKind::kUniformQuantize || op.kind == ir::OpKind::kUniformDequantize)
      op.kind = ir::OpKind::kConvert;
    if (const ir::Type& type = types[op.results[0]];
        op.kind == ir::OpKind::kConstant && type.is_quantized()) {
      const HostArray stored = op.attributes.DenseArray("value").Expand();
      op.attributes.Set("value", ir::Attribute::Array(InF64(reference::Dequantize(stored, type))));
    }
  }
}

// The result of the same program with f64 in place of each quantized type.
HostArray Unrounded(const Problem& problem) {
  ir::Module module = problem.module;
  ir::Function& main = module.functions[0];
  Unquantize(main.body, main.types);
  for (ir::Type& type : main.types) {
    if (type.is_quantized()) type = ArrayType{ElementType::kF64, type.array.dims};
  }
  main.types[main.body.results[0]].array.element = ElementType::kF64;
  return reference::Evaluate(module, problem.inputs)[0];
}

class QuantizedAssessment final : public Assessment {
 public:
  QuantizedAssessment(const Problem& problem, const Arrays& results, double slack)
      : actual_(results), slack_(slack) {
    const ir::Function& main = problem.main();
    const ir::Op& last = main.body.ops.back();
    if (last.kind != ir::OpKind::kUniformDequantize || last.results != main.body.results)
      Fail(ErrorCode::kOutOfRange, "the result is not a quantized value");
    type_ = main.types[last.operands[0]];
    unrounded_ = Unrounded(problem);
    expected_ = reference::Evaluate(problem.module, problem.inputs)[0];
    for (int64_t i = 0; i < expected_.size(); ++i) {
      if (StepsOff(expected_, i) != 0)
        Fail(ErrorCode::kOutOfRange, "a quantization before the last one rounds");
    }
  }

  std::optional<Miss> MissUnder(const Profile& /*profile*/) const override {
    std::optional<Miss> miss = CompareResults(
        actual_, [&](size_t) -> const HostArray& { return expected_; },
        [&](Place place) -> std::optional<Gravity> {
          const double steps = StepsOff(actual_[0], place.element);
          if (steps == 0) return std::nullopt;
          return steps == 1 ? Gravity{MissKind::kUlp, 0, 1}
                            : Gravity{MissKind::kWrongValue, HUGE_VAL, steps};
        });
    if (miss) miss->requirement = miss->lost == 0 ? "NUM-38" : "NUM-37";
    return miss;
  }

  // A file allows one step if the results are further off than that.
  Expectation Expected(size_t /*result*/, const Profile& profile) const override {
    const std::optional<Miss> miss = MissUnder(profile);
    Expectation expectation{expected_, check::Check::Kind::kAlmostEqual, {}, false};
    for (int64_t i = 0; i < expected_.size(); ++i) {
      const auto [least, most] = NearestSteps(i);
      const Wide steps = most - least + (miss && miss->lost > 0 ? 1.25 : 0.25);
      expectation.limits.push_back(
          static_cast<double>(steps * reference::QuantizedScale::At(type_, i).scale));
    }
    return expectation;
  }

 private:
  // The stored integers that rounding to nearest may give.
  std::pair<Wide, Wide> NearestSteps(int64_t index) const {
    const auto [scale, zero_point] = reference::QuantizedScale::At(type_, index);
    const Wide place = Read(unrounded_, index).real() / scale + zero_point;
    const auto stored = [&](Wide x) {
      return std::clamp<Wide>(Rint(x), type_.quantization->least, type_.quantization->most);
    };
    return {stored(place - slack_), stored(place + slack_)};
  }

  // Infinite if the result is not a value of the type.
  double StepsOff(const HostArray& result, int64_t index) const {
    const auto [scale, zero_point] = reference::QuantizedScale::At(type_, index);
    const Wide value = Read(result, index).real();
    const Wide stored = Rint(value / scale) + zero_point;
    const Wide rounding = 2 * reference::Ulp(expected_.element(), value);
    if (!(Abs(value - (stored - zero_point) * scale) <= rounding) ||
        stored < type_.quantization->least || stored > type_.quantization->most)
      return HUGE_VAL;
    const auto [least, most] = NearestSteps(index);
    return static_cast<double>(Abs(stored - std::clamp(stored, least, most)));
  }

  const Arrays& actual_;
  double slack_;
  ir::Type type_;
  HostArray unrounded_;
  HostArray expected_;
};

}  // namespace

Problem QuantizedProblem(Arrays inputs, const ir::RegionBody& body, double slack) {
  ir::Module module = Trace(inputs, body);
  const Judge judge = [slack](const Problem& problem, const Arrays& results) {
    return std::make_unique<QuantizedAssessment>(problem, results, slack);
  };
  return {std::move(module), std::move(inputs), judge};
}

}  // namespace assay::programs
