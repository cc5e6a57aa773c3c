#include "assay/conformance/reference/tracking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "assay/conformance/reference/elementwise.h"
#include "assay/core/base/fail.h"

namespace assay::reference {
namespace {

using ir::OpKind;

bool IsNan(const Element& x) { return IsNan(x.value.real()); }

// Whether its sign says nothing of its value.
bool HasIdleSign(ElementType type, Scalar x) {
  return x.real() == 0 || IsNan(x.real()) || (IsComplex(type) && x.imag() == 0);
}

// A backend may flush it.
bool IsSubnormal(ElementType type, Scalar x) {
  return IsFlushable(type, x.real()) || IsFlushable(type, x.imag());
}

// The greatest power of two that divides it.
double GrainOf(Wide part) {
  if (part == 0) return HUGE_VAL;
  int exponent = 0;
  const double fraction = std::frexp(std::abs(static_cast<double>(part)), &exponent);
  const auto digits = static_cast<uint64_t>(fraction * 0x1p53);
  return std::ldexp(1.0, exponent - 53 + std::countr_zero(digits));
}

// One element of one op.
class ElementTracker {
 public:
  ElementTracker(const ir::Op& op, std::span<const Element> operands, ElementType operand,
                 ElementType result, Tracking& tracking)
      : op_(op),
        in_(operands),
        a_(operands.front()),
        b_(operands.back()),
        operand_(operand),
        result_(result),
        tracking_(tracking) {
    for (size_t i = 0; i < in_.size(); ++i) values_[i] = in_[i].value;
  }

  Element Run() {
    if (op_.kind == OpKind::kSelect) return a_.value != Scalar() ? in_[1] : b_;
    if (op_.kind >= OpKind::kAcos) tracking_.caveats.insert(Caveat::kComposedOp);
    const Exact exact =
        ApplyElementwise(op_, std::span(values_).first(in_.size()), operand_, result_);
    if (!exact.specified) LeftOpen("a result is out of range, or has no value");
    if (!IsInexact(operand_) && !IsInexact(result_)) return {exact.value};
    for (const Element& each : in_) {
      if (std::isinf(each.doubt.radius)) LeftOpen("an operand may have any value");
      if ((IsComplex(operand_) || IsComplex(result_)) && !IsFinite(each.value))
        LeftOpen("a complex number is not finite");
    }
    // Nothing picks the branches of the first two, and the specification plans to drop the third.
    const bool is_for_reals =
        op_.kind == OpKind::kCbrt || op_.kind == OpKind::kAtan2 || op_.kind == OpKind::kClamp;
    if (IsComplex(operand_) && is_for_reals) LeftOpen("the op is not defined for complex numbers");
    value_ = exact.value;
    return IsNarrow(result_) && IsFloat(result_) ? InNarrowType(Inexact()) : Inexact();
  }

 private:
  // A backend may keep the value in a wider type, which has what this one lacks.
  Element InNarrowType(Element element) const {
    const Scalar rounded = Round(result_, element.value);
    if (IsSame(rounded, element.value)) return element;
    if (rounded != element.value) LeftOpen("the type lacks a value");
    element.doubt.sign_is_open = true;
    return {rounded, element.doubt};
  }

  Element Inexact() {
    switch (op_.kind) {
      case OpKind::kAdd:
      case OpKind::kSubtract:
        return SumOf(a_, b_);
      case OpKind::kMultiply:
      case OpKind::kSquare:
        return ProductOf(a_, b_, value_);
      case OpKind::kFma:
        return SumOf(ProductOf(a_, in_[1], a_.value * in_[1].value), b_);
      case OpKind::kDivide:
        return Quotient();
      case OpKind::kAbs:
        return IsComplex(operand_) ? Function() : Carried(a_.doubt);
      case OpKind::kConj:
      case OpKind::kImag:
      case OpKind::kNegate:
      case OpKind::kReal:
        return Carried(a_.doubt);
      case OpKind::kComplex:
        return Carried({.radius = a_.doubt.radius + b_.doubt.radius,
                        .sign_is_open = a_.doubt.sign_is_open || b_.doubt.sign_is_open});
      case OpKind::kClamp:
      case OpKind::kMaximum:
      case OpKind::kMinimum:
        return Extreme();
      case OpKind::kCompare:
        return Comparison();
      case OpKind::kIsFinite:
        return {value_};
      case OpKind::kConvert:
        return Conversion();
      case OpKind::kSign:
        return IsComplex(operand_) ? Function() : Step();
      case OpKind::kCeil:
      case OpKind::kFloor:
      case OpKind::kRoundNearestAfz:
      case OpKind::kRoundNearestEven:
        return Step();
      case OpKind::kReducePrecision:
        return ReducedPrecision();
      case OpKind::kNextAfter:
      case OpKind::kRemainder:
        return OfExactOperands();
      default:
        return Function();
    }
  }

  // The result if one operand is off by a little.
  Scalar Shifted(size_t operand, Scalar shift) const {
    std::array<Scalar, 3> values = values_;
    values[operand] += shift;
    // MPFR or MPC, which the widest types would get, is more than a radius needs.
    const ElementType type = operand_ == ElementType::kF64    ? ElementType::kF32
                             : operand_ == ElementType::kC128 ? ElementType::kC64
                                                              : operand_;
    const bool rounds = op_.kind == OpKind::kReducePrecision;
    return ApplyElementwise(op_, std::span(values).first(in_.size()), rounds ? operand_ : type,
                            result_)
        .value;
  }

  Element Carried(Doubt doubt) const {
    doubt.sign_is_open =
        IsNan(value_.real()) || (doubt.sign_is_open && HasIdleSign(result_, value_));
    return {value_, doubt};
  }

  Element SumOf(const Element& a, const Element& b) const {
    const Doubt x = TermsOf(a);
    const Doubt y = TermsOf(b);
    return Summed(result_, value_,
                  {x.radius + y.radius, x.mass + y.mass, std::min(x.grain, y.grain)}, 1);
  }

  // A zero counts as 1, since the other factors may be multiplied first.
  Element ProductOf(const Element& a, const Element& b, Scalar value) const {
    const auto terms = [](const Element& element) {
      const Doubt doubt = TermsOf(element);
      return doubt.mass == 0 ? Doubt{doubt.radius, 1, 1} : doubt;
    };
    const Doubt x = terms(a);
    const Doubt y = terms(b);
    const double radius = x.radius * (y.mass + y.radius) + y.radius * x.mass;
    return Summed(result_, value, {radius, x.mass * y.mass, x.grain * y.grain}, 2);
  }

  // A compiler may multiply by the reciprocal, which is exact only for a power of two.
  Element Quotient() const {
    const Doubt divisor = TermsOf(b_);
    if (Abs(b_.value) <= 4 * divisor.radius) LeftOpen("a divisor may be zero");
    const bool is_exact = IsFloat(result_) && divisor.radius == 0 && divisor.mass == divisor.grain;
    const Scalar reciprocal = Wide{1} / b_.value;
    if (IsSubnormal(result_, reciprocal)) LeftOpen("a reciprocal is subnormal");
    return is_exact ? ProductOf(a_, {reciprocal}, value_) : Function();
  }

  Element Extreme() {
    Doubt doubt;
    for (const Element& each : in_) {
      if (each.value != value_) continue;
      const bool is_open = doubt.sign_is_open || each.doubt.sign_is_open;
      if (each.doubt.mass >= doubt.mass) doubt = each.doubt;
      doubt.sign_is_open = is_open || !IsSame(each.value, value_);
    }
    for (const Element& each : in_) {
      doubt.radius = std::max(doubt.radius, each.doubt.radius);
      if (!IsComplex(operand_)) continue;
      for (const Element* other = in_.data(); other != &each; ++other) {
        RequireApart(each, *other, each.value.real() - other->value.real());
        if (each.value.real() == other->value.real() && each.value != other->value)
          tracking_.caveats.insert(Caveat::kComplexTie);
      }
    }
    if (!IsFinite(value_)) doubt.radius = 0;
    return Carried(doubt);
  }

  static void RequireApart(const Element& x, const Element& y, Wide distance) {
    const double reach = x.doubt.radius + y.doubt.radius;
    if (reach > 0 && Abs(distance) <= reach) LeftOpen("rounding decides a comparison");
  }

  Element Comparison() const {
    RequireApart(a_, b_, a_.value.real() - b_.value.real());
    for (const Element& each : in_) {
      if (IsNan(each) && each.doubt.sign_is_open) LeftOpen("a computed NaN is compared");
    }
    if (op_.attributes.Text("compare_type", "") != "TOTALORDER") return {value_};
    if ((IsNan(a_) || IsNan(b_)) && !Info(operand_).has.negative_zero)
      LeftOpen("a NaN that has no sign is put in order");
    const bool are_zeros = a_.value == Scalar() && b_.value == Scalar();
    if (are_zeros && (a_.doubt.sign_is_open || b_.doubt.sign_is_open))
      LeftOpen("the sign of a computed zero is compared");
    // The specification does not say how totalOrder is combined with compareQuietEqual.
    const bool is_strict = op_.attributes.Text("comparison_direction").ends_with('T');
    if (!is_strict && ((are_zeros && !IsSame(a_.value, b_.value)) || (IsNan(a_) && IsNan(b_))))
      LeftOpen("the total order's equality is not defined for these");
    return {value_};
  }

  Element Conversion() const {
    if (result_ == ElementType::kBool) RequireApart(a_, {}, a_.value.real());
    if (!IsInexact(result_)) return {Step().value};
    if (IsNarrow(result_) && Overflows(result_, value_.real()) && IsFinite(value_))
      LeftOpen("a conversion may saturate");
    const Scalar rounded = Round(result_, value_);
    if (IsSubnormal(result_, rounded)) LeftOpen("a value is subnormal");
    if (IsSame(rounded, value_) && a_.doubt.radius == 0)
      return Carried({.sign_is_open = a_.doubt.sign_is_open});
    const auto rounding = static_cast<double>(2 * Ulp(result_, Abs(value_)));
    return Blurred(result_, value_, a_.doubt.radius + rounding);
  }

  // A function that is constant between its jumps.
  Element Step() const {
    const Wide radius = a_.doubt.radius;
    if (radius > 0 && (Shifted(0, radius) != value_ || Shifted(0, -radius) != value_))
      LeftOpen("rounding decides on which side of a jump a value is");
    return Carried({.sign_is_open = a_.doubt.sign_is_open || radius > 0});
  }

  // A format with no mantissa has no even digit and no NaN, and one with one exponent bit has no
  // normal numbers.
  Element ReducedPrecision() const {
    const Wide nudge = a_.value.real() * 0x1p-60;
    const bool is_tie = Shifted(0, nudge) != Shifted(0, -nudge);
    if (op_.attributes.Integer("exponent_bits") < 2 ||
        (op_.attributes.Integer("mantissa_bits") == 0 && is_tie))
      LeftOpen("the format does not say how the value rounds");
    return Step();
  }

  Element OfExactOperands() const {
    for (const Element& each : in_) {
      if (TermsOf(each).radius > 0) LeftOpen("an operand is rounded");
    }
    const bool has_long_quotient = !(Abs(a_.value) < 128 * Abs(b_.value));
    if (op_.kind == OpKind::kRemainder && has_long_quotient) LeftOpen("a quotient may be rounded");
    if (!IsFinite(Round(result_, value_)) || IsSubnormal(result_, value_))
      LeftOpen("a value is not a normal number");
    return Carried({.sign_is_open = true});
  }

  // Its operands' radii are pushed through it. Those of a complex function and of atan2 always get
  // a small one, so that a branch cut shows as a large result.
  Element Function() const {
    constexpr Wide kLargest = 1024;
    constexpr std::array kDirections = {Scalar(1), Scalar(-1), Scalar(0, 1), Scalar(0, -1)};
    const bool has_cuts = IsComplex(operand_) || op_.kind == OpKind::kAtan2;
    const Wide size = Abs(value_);
    if (op_.kind == OpKind::kPower && IsComplex(operand_) && a_.value == Scalar())
      LeftOpen("a complex power of zero is an exception");
    if ((op_.kind == OpKind::kPolygamma || op_.kind == OpKind::kZeta) && !(Abs(a_.value) <= 6))
      LeftOpen("the terms of a formula of high order may overflow");
    if (!(size <= kLargest)) LeftOpen("a function's value is large, or not finite");
    Wide radius = FunctionAllowance(result_) * std::max<Wide>(size, 1);
    for (size_t i = 0; i < in_.size(); ++i) {
      if (!(Abs(in_[i].value) <= kLargest)) LeftOpen("a function's operand is large");
      const Wide reach = std::max<Wide>(in_[i].doubt.radius, has_cuts ? 0x1p-40 : 0);
      if (reach == 0) continue;
      Wide most = 0;
      for (const Scalar direction : std::span(kDirections).first(2 * PartCount(operand_))) {
        const Wide change = Abs(Shifted(i, reach * direction) - value_);
        if (IsNan(change)) LeftOpen("an operand may be outside a function's domain");
        most = std::max(most, change);
      }
      radius += 2 * most;
    }
    return Blurred(result_, value_, static_cast<double>(radius));
  }

  const ir::Op& op_;
  std::span<const Element> in_;
  const Element& a_;
  const Element& b_;
  ElementType operand_;
  ElementType result_;
  Tracking& tracking_;
  std::array<Scalar, 3> values_;
  Scalar value_;  // The result, before it is rounded.
};

}  // namespace

void Tracking::Spend(int64_t work) {
  work_left -= work;
  if (work_left < 0) Fail(ErrorCode::kResourceExhausted, "the program takes too long to judge");
}

void LeftOpen(std::string_view why) {
  Fail(ErrorCode::kOutOfRange, "the results are left open: {}", why);
}

Element TrackElementwise(const ir::Op& op, std::span<const Element> operands, ElementType operand,
                         ElementType result, Tracking& tracking) {
  return ElementTracker(op, operands, operand, result, tracking).Run();
}

// Compilers find zeros, splats and iotas among constants by comparing them as numbers.
void TrackSource(Tensor& tensor, bool is_constant) {
  const ElementType type = tensor.element();
  if (!IsInexact(type)) return;
  const auto is_minus_zero = [](Wide part) { return part == 0 && SignBit(part); };
  for (int64_t i = 0, size = tensor.size(); i < size; ++i) {
    const Scalar value = Read(tensor, i);
    if (IsSubnormal(type, value)) LeftOpen("a value is subnormal");
    if (is_constant && (is_minus_zero(value.real()) || is_minus_zero(value.imag())))
      tensor.SetDoubt(i, {.sign_is_open = true});
  }
}

Doubt TermsOf(const Element& element) {
  Doubt doubt = element.doubt;
  if (!IsFinite(element.value) || std::isinf(doubt.radius))
    LeftOpen("arithmetic meets a value that is not finite");
  if (doubt.mass > 0) return doubt;
  doubt.mass = static_cast<double>(Abs(element.value.real()) + Abs(element.value.imag()));
  doubt.grain = std::min(GrainOf(element.value.real()), GrainOf(element.value.imag()));
  return doubt;
}

Element Summed(ElementType type, Scalar value, Doubt terms, int64_t roundings) {
  if (!(terms.mass <= LargestFinite(type) / 4)) LeftOpen("a sum or a product may overflow");
  const double epsilon = 1.0 / static_cast<double>(int64_t{1} << Info(type).fraction_bits);
  const bool is_exact = terms.radius == 0 && terms.mass * epsilon <= 2 * terms.grain &&
                        terms.grain >= SmallestNormal(type);
  if (is_exact) {
    if (IsNarrow(type) && Round(type, value) != value) LeftOpen("the type lacks a value");
    terms.sign_is_open = HasIdleSign(type, value);
    return {value, terms};
  }
  const double rounding = (terms.mass + terms.radius) * epsilon * static_cast<double>(roundings);
  Element element = Blurred(type, value, terms.radius + 2 * rounding);
  element.doubt.mass = terms.mass;
  element.doubt.grain = terms.grain;
  return element;
}

Element Blurred(ElementType type, Scalar value, double radius) {
  const Scalar rounded = Round(type, value);
  radius += static_cast<double>(4 * SmallestNormal(type));
  if (!IsFinite(rounded) || !(4 * radius <= std::max<Wide>(Abs(value), 1)) ||
      Abs(value) + radius > LargestFinite(type))
    LeftOpen("rounding leaves too little of a value");
  return {rounded, {.radius = radius, .sign_is_open = true}};
}

double FunctionAllowance(ElementType type) {
  const double ulps = IsNarrow(type) ? 1 : ByteWidth(type) == 2 ? 16 : 8192;
  return std::ldexp(ulps, -Info(type).fraction_bits);
}

bool Overlap(const Element& a, const Element& b) {
  return a.value == b.value || (IsNan(a) && IsNan(b)) ||
         Abs(a.value - b.value) <= a.doubt.radius + b.doubt.radius;
}

Element Reconciled(const Element& a, const Element& b, std::string_view why_open) {
  if (!Overlap(a, b)) LeftOpen(why_open);
  Element both = a;
  both.doubt.sign_is_open |= b.doubt.sign_is_open || !IsSame(a.value, b.value);
  if (a.doubt.radius + b.doubt.radius > 0) {
    const auto apart = static_cast<double>(Abs(a.value - b.value));
    both.doubt.radius = std::max(a.doubt.radius, b.doubt.radius + apart);
  }
  return both;
}

}  // namespace assay::reference
