// The attributes that say how precisely to compute, and block scales.
#include <algorithm>
#include <cmath>

#include "assay/core/base/fail.h"
#include "assay/core/ir/precision_attributes.h"
#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {
namespace {

using ir::OpKind;

// Each of `blocks` once for every element of its block.
Value Repeated(Value blocks, const Dims& dims) {
  Dims split;
  Dims axes;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const int64_t count = blocks.dims()[axis];
    axes.push_back(std::ssize(split));
    split.insert(split.end(), {count, count == 0 ? 1 : dims[axis] / count});
  }
  return Reshape(Broadcast(blocks, split, axes), dims);
}

Value Scaled(Value x, const Values& operands, const ir::BlockScaling& scaling) {
  const Value scales = operands[scaling.scales];
  const bool is_wide = x.element() == ElementType::kF64 || scales.element() == ElementType::kF64;
  const ElementType type = is_wide ? ElementType::kF64 : ElementType::kF32;
  Value value = Convert(x, type);
  if (scaling.zero_points)
    value = value - Repeated(Convert(operands[*scaling.zero_points], type), x.dims());
  return value * Repeated(Convert(scales, type), x.dims());
}

Value RoundedTo(ir::Precision precision, Value x) {
  x = Convert(x, precision.type);
  if (precision == ir::Precision::Of(precision.type)) return x;
  return x.builder->Emit(
      OpKind::kReducePrecision, {x},
      {{"exponent_bits", ir::Attribute::Integer(Info(precision.type).exponent_bits, "i32")},
       {"mantissa_bits", ir::Attribute::Integer(precision.fraction_bits, "i32")}})[0];
}

// Its values are at most 1 in size, so an absolute tolerance is a relative one too.
bool StaysWithinOne(OpKind kind) {
  return kind == OpKind::kCosine || kind == OpKind::kLogistic || kind == OpKind::kSine ||
         kind == OpKind::kTanh;
}

}  // namespace

// An algorithm that splits its operands into parts only imitates f32, so it gets f32 itself. Sums
// are never narrower than f32.
Values PreparedFactors(const ir::Op& op, const Values& operands) {
  const std::optional<ir::DotAlgorithm> algorithm = ir::DotAlgorithm::Of(op);
  Values factors;
  for (const size_t side : {0, 1}) {
    Value factor = operands[side];
    if (algorithm && algorithm->products == 1 && IsFloat(factor.element()))
      factor = RoundedTo(side == 0 ? algorithm->lhs : algorithm->rhs, factor);
    if (const std::optional<ir::BlockScaling> scaling = ir::BlockScaling::Of(op, side))
      factor = Scaled(factor, operands, *scaling);
    if (algorithm && IsFloat(factor.element()))
      factor = Convert(factor, AccumulatorType(algorithm->accumulation.type));
    factors.push_back(factor);
  }
  return factors;
}

Value ExpandAccurately(const ir::Op& op, Value x, const Target& target) {
  const ir::ResultAccuracy accuracy = ir::ResultAccuracy::Of(op).value_or(ir::ResultAccuracy());
  const ElementType type = x.element();
  // In units of the type's epsilon: what every device's functions meet, and what one meets that is
  // rounded from a wider type.
  const double usual = IsComplex(type) ? 32 : 8;
  constexpr double kRounded = 0.51;
  const double absolute = IsFloat(type) && StaysWithinOne(op.kind) ? accuracy.atol : 0;
  const double allowed =
      std::ldexp(std::max(accuracy.RelativeIn(type), absolute), Info(type).fraction_bits);
  const bool is_bounded = accuracy.mode == "TOLERANCE";
  if (accuracy.mode == "DEFAULT" || (is_bounded && allowed >= usual)) return Apply(op.kind, x);

  const bool widens = type == ElementType::kF32 && target.has_f64;
  if (is_bounded && (allowed < kRounded || !(widens || AccumulatorType(type) != type))) {
    Unimplemented("no {} of {} meets the result_accuracy of atol = {}, rtol = {}, ulps = {}",
                  op.name(), Name(type), accuracy.atol, accuracy.rtol, accuracy.ulps);
  }
  return Convert(Apply(op.kind, widens ? Convert(x, ElementType::kF64) : x), type);
}

}  // namespace assay::compiler
