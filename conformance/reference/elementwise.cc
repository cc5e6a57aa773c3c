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
      return wrapped(a < 0 ? 0 - x : x, std::abs(a));
    case OpKind::kAdd:
      return type == ElementType::kBool ? bits(x | y) : wrapped(x + y, a + b);
    case OpKind::kAnd:
      return bits(x & y);
    case OpKind::kCountLeadingZeros:
      return bits(width - std::bit_width(x));
    case OpKind::kDivide: {
      if (b == 0) return bits(~uint64_t{0}, false);
      const Wide quotient = (a - std::fmod(a, b)) / b;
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
      if (b < 0) return bits(std::abs(a) == 1 ? WrappedPower(x, y) : 0, false);
      return wrapped(WrappedPower(x, y), std::rint(std::pow(a, b)));
    case OpKind::kRemainder:
      return b == 0 ? bits(x, false) : Exact{std::fmod(a, b) + 0, a / b <= GreatestInteger(type)};
    case OpKind::kShiftLeft:
      return bits(y < width ? x << y : 0, y < width);
    case OpKind::kShiftRightArithmetic:
      return bits(SignExtend(type, x) >> std::min(y, width - 1), y < width);
    case OpKind::kShiftRightLogical:
      return bits(y < width ? x >> y : 0, y < width);
    case OpKind::kSign:
      return {a == 0 ? 0 : std::copysign(Wide{1}, a)};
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
    const int sign = std::signbit(x) ? -1 : 1;
    return std::isnan(x) ? std::pair(2 * sign, Wide{0}) : std::pair(sign, x);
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
  if (IsFloat(type) && (std::isnan(a.real()) || std::isnan(b.real()))) return a + b;
  const std::partial_ordering order = IsFloat(type) ? TotalOrder(a.real(), b.real()) : Order(a, b);
  return (maximum ? order > 0 : order < 0) ? a : b;
}

Wide NextAfter(Wide from, Wide towards, ElementType type) {
  if (from == towards || std::isnan(from) || std::isnan(towards))
    return from == towards ? towards : from + towards;
  if (std::isinf(from)) return std::copysign(LargestFinite(type), from);
  const Wide step = Ulp(type, std::nextafter(from, towards));
  const Wide next = towards > from ? from + step : from - step;
  return next == 0 ? std::copysign(next, from) : next;
}

Exact ReducePrecision(const ir::Op& op, Wide value, ElementType type) {
  const ElementInfo& info = Info(type);
  const auto fraction_bits = static_cast<int>(
      std::min<int64_t>(op.attributes.Integer("mantissa_bits"), info.fraction_bits));
  const auto exponent_bits = static_cast<int>(
      std::min<int64_t>(op.attributes.Integer("exponent_bits"), info.exponent_bits));
  // Such a format has no NaN, and the specification does not say what one becomes.
  if (std::isnan(value) && fraction_bits == 0) return {HUGE_VALL, /*specified=*/false};
  const Wide rounded = RoundToFormat(value, info.exponent_bits, fraction_bits);
  if (exponent_bits == info.exponent_bits || !std::isfinite(rounded)) return {rounded};
  const int reach = (1 << (exponent_bits - 1)) - 1;
  if (std::ilogb(rounded) > reach) return {std::copysign(HUGE_VALL, value)};
  return {std::ilogb(rounded) <= -reach ? std::copysign(Wide{0}, value) : rounded};
}

Exact Convert(Scalar value, ElementType from, ElementType to) {
  if (IsInexact(to)) return {IsComplex(to) ? value : value.real()};
  if (to == ElementType::kBool) return {Round(to, value)};
  const bool fits = Round(to, value).real() == std::trunc(value.real());
  return {fits || IsInexact(from) ? Round(to, value) : FromBits(ToBits(value.real(), to), to),
          fits};
}

}  // namespace

Exact ApplyElementwise(const ir::Op& op, std::span<const Scalar> operands, ElementType operand,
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
    case OpKind::kImag:
      return {a.imag()};
    case OpKind::kIsFinite:
      return {std::isfinite(a.real()) ? 1 : 0};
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
  if (IsComplex(operand)) return {ComplexFunction(op.kind, a, b)};
  return IsFloat(operand) ? Exact{RealFunction(op.kind, a.real(), b.real(), operand)}
                          : IntegerOp(op.kind, a.real(), b.real(), operand);
}

}  // namespace assay::reference
