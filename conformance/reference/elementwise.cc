#include "assay/conformance/reference/elementwise.h"

#include <bit>
#include <cmath>
#include <compare>

#include "assay/core/base/elements.h"
#include "assay/core/base/fail.h"

namespace assay::reference {
namespace {

using ir::OpKind;

uint64_t ToBits(Wide value, ElementType type) {
  const uint64_t bits = value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
  return bits & ~uint64_t{0} >> (64 - BitWidth(type));
}

Wide FromBits(uint64_t bits, ElementType type) {
  return IsSigned(type) ? static_cast<Wide>(SignExtend(type, bits))
                        : static_cast<Wide>(bits & ~uint64_t{0} >> (64 - BitWidth(type)));
}

uint64_t WrappedPower(uint64_t base, uint64_t exponent) {
  if (exponent == 0) return 1;
  return WrappedPower(base * base, exponent / 2) * (exponent % 2 == 1 ? base : 1);
}

// Of whole numbers.
Wide Remainder(Wide a, Wide b) {
  const Wide size = static_cast<uint64_t>(Abs(a)) % static_cast<uint64_t>(Abs(b));
  return a < 0 ? 0 - size : size;
}

Exact IntegerOp(OpKind kind, Wide a, Wide b, ElementType type) {
  const uint64_t x = ToBits(a, type);
  const uint64_t y = ToBits(b, type);
  const auto width = static_cast<uint64_t>(BitWidth(type));
  const auto bits = [&](uint64_t result, bool specified = true) {
    return Exact{FromBits(result, type), specified};
  };
  // Overflow may wrap or saturate. `estimate` is the true result, nearly enough to tell.
  const auto wrapped = [&](uint64_t result, Wide estimate) {
    return bits(result, FromBits(result, type) == estimate);
  };
  switch (kind) {
    case OpKind::kAbs:
      return wrapped(a < 0 ? 0 - x : x, Abs(a));
    case OpKind::kAdd:
      return type == ElementType::kBool ? bits(x | y) : wrapped(x + y, a + b);
    case OpKind::kAnd:
      return bits(x & y);
    case OpKind::kCountLeadingZeros:
      return bits(width - std::bit_width(x));
    case OpKind::kDivide: {
      if (b == 0) return bits(~uint64_t{0}, false);
      const Wide quotient = (a - Remainder(a, b)) / b;
      return wrapped(ToBits(quotient, type), quotient);
    }
    case OpKind::kMulhi: {
      using Double = __uint128_t;  // Products of sign-extended operands are right modulo 2^128.
      const auto extend = [&](uint64_t word) {
        return IsSigned(type) ? static_cast<Double>(SignExtend(type, word)) : Double{word};
      };
      return bits(static_cast<uint64_t>(extend(x) * extend(y) >> width));
    }
    case OpKind::kMultiply:
      return wrapped(x * y, a * b);
    case OpKind::kNegate:
      return IsSigned(type) ? wrapped(0 - x, -a) : bits(0 - x);
    case OpKind::kNot:
      return bits(~x);
    case OpKind::kOr:
      return bits(x | y);
    case OpKind::kPopcnt:
      return bits(std::popcount(x));
    case OpKind::kPower:
      if (b < 0) return bits(Abs(a) == 1 ? WrappedPower(x, y) : 0, false);
      return wrapped(WrappedPower(x, y), Pow(a, b));
    case OpKind::kRemainder:
      return b == 0 ? bits(x, false) : Exact{Remainder(a, b), a / b <= GreatestInteger(type)};
    case OpKind::kShiftLeft:
      return bits(y < width ? x << y : 0, y < width);
    case OpKind::kShiftRightArithmetic:
      return bits(SignExtend(type, x) >> std::min(y, width - 1), y < width);
    case OpKind::kShiftRightLogical:
      return bits(y < width ? x >> y : 0, y < width);
    case OpKind::kSign:
      return {a == 0 ? 0 : CopySign(Wide{1}, a)};
    case OpKind::kSubtract:
      return wrapped(x - y, a - b);
    case OpKind::kXor:
      return bits(x ^ y);
    default:
      Unimplemented("the reference has no {} of {}", Info(kind).name, Name(type));
  }
}

std::partial_ordering Order(Scalar a, Scalar b) {
  const std::partial_ordering real = a.real() <=> b.real();
  return real == 0 ? a.imag() <=> b.imag() : real;
}

// NaNs of one sign count as equal: their payloads are not kept.
std::partial_ordering TotalOrder(Wide a, Wide b) {
  const auto key = [](Wide x) {
    const int sign = SignBit(x) ? -1 : 1;
    return IsNan(x) ? std::pair(2 * sign, Wide{0}) : std::pair(sign, x);
  };
  return key(a) <=> key(b);
}

bool Compare(const ir::Op& op, Scalar a, Scalar b) {
  const std::string_view direction = op.attributes.Text("comparison_direction");
  const bool total = op.attributes.Text("compare_type", "") == "TOTALORDER";
  const std::partial_ordering order = total ? TotalOrder(a.real(), b.real()) : Order(a, b);
  if (direction == "EQ") return order == 0;
  if (direction == "NE") return !(order == 0);
  if (direction == "LT") return order < 0;
  if (direction == "LE") return order <= 0;
  return direction == "GT" ? order > 0 : order >= 0;
}

Scalar Extreme(bool maximum, Scalar a, Scalar b, ElementType type) {
  if (IsFloat(type) && (IsNan(a.real()) || IsNan(b.real()))) return a + b;
  const std::partial_ordering order = IsFloat(type) ? TotalOrder(a.real(), b.real()) : Order(a, b);
  return (maximum ? order > 0 : order < 0) ? a : b;
}

Wide NextAfter(Wide from, Wide towards, ElementType type) {
  if (from == towards || IsNan(from) || IsNan(towards))
    return from == towards ? towards : from + towards;
  if (IsInf(from)) return CopySign(LargestFinite(type), from);
  const bool is_inwards = from != 0 && (towards > from) == (from < 0);
  const Wide step = Ulp(type, is_inwards ? from - Ldexp(from, -60) : from);
  const Wide next = towards > from ? from + step : from - step;
  return next == 0 ? CopySign(next, from) : next;
}

Exact ReducePrecision(const ir::Op& op, Wide value, ElementType type) {
  const ElementInfo& info = Info(type);
  // The specification's steps assume the bias, the subnormals and the infinities of IEEE 754.
  if (IsNarrow(type)) return {ReducePrecision(op, value, ElementType::kF32).value, false};
  const auto fraction_bits = static_cast<int>(
      std::min<int64_t>(op.attributes.Integer("mantissa_bits"), info.fraction_bits));
  const auto exponent_bits = static_cast<int>(
      std::min<int64_t>(op.attributes.Integer("exponent_bits"), info.exponent_bits));
  // Such a format has no NaN, and the specification does not say what one becomes.
  if (IsNan(value) && fraction_bits == 0) return {HUGE_VAL, /*specified=*/false};
  const Wide rounded = RoundToFormat(value, info.exponent_bits, fraction_bits);
  if (exponent_bits == info.exponent_bits || !IsFinite(rounded)) return {rounded};
  const int reach = (1 << (exponent_bits - 1)) - 1;
  if (Ilogb(rounded) > reach) return {CopySign(HUGE_VAL, value)};
  return {Ilogb(rounded) <= -reach ? CopySign(Wide{0}, value) : rounded};
}

Exact Convert(Scalar value, ElementType from, ElementType to) {
  if (IsInexact(to)) return {IsComplex(to) ? value : value.real()};
  if (to == ElementType::kBool) return {Round(to, value)};
  const bool fits = Round(to, value).real() == Trunc(value.real());
  return {fits || IsInexact(from) ? Round(to, value) : FromBits(ToBits(value.real(), to), to),
          fits};
}

Exact ApplyBeforeRounding(const ir::Op& op, std::span<const Scalar> operands, ElementType operand,
                          ElementType result) {
  const Scalar a = operands.front();
  const Scalar b = operands.back();
  switch (op.kind) {
    case OpKind::kClamp:
      return {Extreme(false, Extreme(true, operands[1], a, operand), b, operand)};
    case OpKind::kCompare:
      return {Compare(op, a, b) ? 1 : 0};
    case OpKind::kComplex:
      return {{a.real(), b.real()}};
    case OpKind::kConvert:
      return Convert(a, operand, result);
    case OpKind::kFma:
      return {FusedMultiplyAdd(a.real(), operands[1].real(), b.real())};
    case OpKind::kImag:
      return {a.imag()};
    case OpKind::kIsFinite:
      return {IsFinite(a.real()) ? 1 : 0};
    case OpKind::kMaximum:
    case OpKind::kMinimum:
      return {Extreme(op.kind == OpKind::kMaximum, a, b, operand)};
    case OpKind::kNextAfter:
      return {NextAfter(a.real(), b.real(), operand)};
    case OpKind::kReal:
      return {a.real()};
    case OpKind::kReducePrecision:
      return ReducePrecision(op, a.real(), operand);
    case OpKind::kSelect:
      return {a.real() != 0 ? operands[1] : b};
    default:
      break;
  }
  // CHLO does not say whether this pole gives NaN, or the infinity that the zero's sign points to.
  if (op.kind == OpKind::kDigamma && a.real() == 0) return {NAN, /*specified=*/false};
  if (IsComplex(operand)) return {ComplexFunction(op.kind, a, b, operand)};
  return IsFloat(operand) ? Exact{RealFunction(op.kind, a.real(), b.real(), operand)}
                          : IntegerOp(op.kind, a.real(), b.real(), operand);
}

}  // namespace

Exact ApplyElementwise(const ir::Op& op, std::span<const Scalar> operands, ElementType operand,
                       ElementType result) {
  Exact exact = ApplyBeforeRounding(op, operands, operand, result);
  if (IsNarrow(result) && IsFloat(result) && IsRoundingOpen(result, exact.value.real()))
    exact.specified = false;
  return exact;
}

}  // namespace assay::reference
