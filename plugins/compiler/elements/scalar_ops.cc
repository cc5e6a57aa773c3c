#include "assay/plugins/compiler/elements/scalar_ops.h"

#include <cmath>
#include <numbers>

#include "assay/core/base/fail.h"
#include "assay/core/base/float_codec.h"
#include "assay/plugins/compiler/elements/small_floats.h"

namespace assay::compiler {
namespace {

using ir::OpKind;

[[noreturn]] void NoLowering(OpKind kind, ElementType type) {
  Unimplemented("{} of {} is not supported", Info(kind).name, Name(type));
}

Reg SignBit(Reg bits) {
  return bits.builder->Bits(bits.type, uint64_t{1} << (BitWidth(bits.type) - 1));
}

// Where the specification leaves the result open, these give what XLA gives: x / 0 is all ones,
// x % 0 is x, and the most negative number over -1 is itself.
Reg IntegerDivision(OpKind kind, Reg a, Reg b) {
  const Reg by_zero = b == 0;
  const Reg unsafe = IsSigned(a.type) ? by_zero | ((a == SignBit(a)) & (b == -1)) : by_zero;
  const Reg divisor = Select(unsafe, 1, b);
  return kind == OpKind::kDivide ? Select(by_zero, -1, a / divisor)
                                 : Select(by_zero, a, a % divisor);
}

Reg IntegerPower(Reg base, Reg exponent) {
  KernelBuilder& builder = *base.builder;
  const Reg product = builder.Variable(Like(base, 1));
  const Reg square = builder.Variable(base);
  builder.For(BitWidth(base.type), [&](Reg bit) {
    const Reg factor = builder.Read(square);
    builder.Write(product, builder.Read(product) *
                               Select((exponent >> Cast(bit, base.type) & 1) == 0, 1, factor));
    builder.Write(square, factor * factor);
  });
  const Reg power = builder.Read(product);
  return IsSigned(base.type) ? Select((exponent < 0) & (base != 1) & (base != -1), 0, power)
                             : power;
}

Reg Shift(OpKind kind, Reg a, Reg b) {
  const int width = BitWidth(a.type);
  const Reg bits = Bitcast(a, BitsType(a.type));
  const Reg amount = Bitcast(b, bits.type);
  if (kind != OpKind::kShiftRightArithmetic) {
    return Bitcast(
        Select(amount >= width, 0, kind == OpKind::kShiftLeft ? bits << amount : bits >> amount),
        a.type);
  }
  const ElementType as_signed =
      FindElementType(ElementKind::kSigned, ByteWidth(a.type)).value_or(a.type);
  return Bitcast(Bitcast(a, as_signed) >> Bitcast(Min(amount, Like(amount, width - 1)), as_signed),
                 a.type);
}

// The high half of the product, from the products of 32-bit pieces where no type is wide enough.
Reg HighProduct(Reg a, Reg b) {
  if (ByteWidth(a.type) < 8) {
    const ElementType wide = IsSigned(a.type) ? ElementType::kI64 : ElementType::kU64;
    return Cast(Cast(a, wide) * Cast(b, wide) >> BitWidth(a.type), a.type);
  }
  const Reg x = Bitcast(a, ElementType::kU64);
  const Reg y = Bitcast(b, ElementType::kU64);
  const auto low = [](Reg word) { return word & 0xffffffff; };
  const Reg first = (x >> 32) * low(y) + (low(x) * low(y) >> 32);
  const Reg second = low(x) * (y >> 32) + low(first);
  const Reg high = Bitcast((x >> 32) * (y >> 32) + (first >> 32) + (second >> 32), a.type);
  return IsSigned(a.type) ? high - Select(a >= 0, 0, b) - Select(b >= 0, 0, a) : high;
}

Reg IntegerOp(OpKind kind, Reg a, Reg b) {
  const bool is_bool = a.type == ElementType::kBool;
  switch (kind) {
    case OpKind::kAbs:
      return Select(a < 0, -a, a);
    case OpKind::kAdd:
      return is_bool ? a | b : a + b;
    case OpKind::kAnd:
      return a & b;
    case OpKind::kCountLeadingZeros:
      return a.builder->Emit(Opcode::kCountLeadingZeros, a.type, {a});
    case OpKind::kDivide:
    case OpKind::kRemainder:
      return IntegerDivision(kind, a, b);
    case OpKind::kMaximum:
      return Max(a, b);
    case OpKind::kMinimum:
      return Min(a, b);
    case OpKind::kMulhi:
      return HighProduct(a, b);
    case OpKind::kMultiply:
      return is_bool ? a & b : a * b;
    case OpKind::kNegate:
      return -a;
    case OpKind::kNot:
      return ~a;
    case OpKind::kOr:
      return a | b;
    case OpKind::kPopcnt:
      return a.builder->Emit(Opcode::kCountOnes, a.type, {a});
    case OpKind::kPower:
      return IntegerPower(a, b);
    case OpKind::kShiftLeft:
    case OpKind::kShiftRightArithmetic:
    case OpKind::kShiftRightLogical:
      return Shift(kind, a, b);
    case OpKind::kSign:
      return Cast(a > 0, a.type) - Cast(a < 0, a.type);
    case OpKind::kSubtract:
      return a - b;
    case OpKind::kXor:
      return a ^ b;
    default:
      NoLowering(kind, a.type);
  }
}

// The ops that depend on the width see the bits. The others see the value, and wrap.
Element SubByteIntegerOp(OpKind kind, const Element& a, const Element& b) {
  const int width = BitWidth(a.type);
  switch (kind) {
    case OpKind::kCountLeadingZeros:
      return Pack(a.type, IntegerOp(kind, BitsOf(a), BitsOf(b)) - (8 - width));
    case OpKind::kPopcnt:
    case OpKind::kShiftLeft:
    case OpKind::kShiftRightLogical:
      return Pack(a.type, IntegerOp(kind, BitsOf(a), BitsOf(b)));
    case OpKind::kShiftRightArithmetic:
      return Pack(a.type, Shift(kind, BitsOf(a) << (8 - width), BitsOf(b)) >> (8 - width));
    case OpKind::kMulhi:
      return Pack(a.type, a.real * b.real >> width);
    default:
      return Pack(a.type, IntegerOp(kind, a.real, b.real));
  }
}

// IEEE's maximum and minimum: NaN wins, and -0 is below +0.
Reg Extreme(bool maximum, Reg a, Reg b) {
  const Reg x = Bitcast(a, BitsType(a.type));
  const Reg y = Bitcast(b, x.type);
  const Reg tie = Bitcast(maximum ? x & y : x | y, a.type);
  return Select(IsNan(a), a, Select(a == b, tie, maximum ? Max(a, b) : Min(a, b)));
}

// For a function that is x + O(x^3). Near zero x is the correctly rounded answer, and libraries
// stray from it by more than their stated bound.
Reg UnlessTiny(Reg x, Reg value) {
  return Select(Abs(x) < (x.type == ElementType::kF32 ? 0x1p-13 : 0x1p-28), x, value);
}

// Libraries give infinity for f64 a little too soon, so the last stretch comes from a series about
// the logarithm of 2^1024.
Reg Exponential(Reg x) {
  if (x.type != ElementType::kF64) return Exp(x);
  const Reg d = (x - 0x1.62e42fefa39efp+9) - 2.3747039373786107e-14;
  return Select(d > -1e-5, (1 + d * (1 + d * (0.5 + d / 6))) * 0x1p1023 * 2, Exp(x));
}

Reg Exp2(Reg x) {
  const Reg wide = Widen(x);
  return wide.type != x.type ? Exp(wide * std::numbers::ln2) : Pow(Like(x, 2), x);
}

// The exponent is taken out first, so that a power of two gives a whole number.
Reg Log2(Reg x) {
  const int fraction_bits = Info(x.type).fraction_bits;
  const ElementType integer = x.type == ElementType::kF32 ? ElementType::kI32 : ElementType::kI64;
  constexpr int kLift = 64;  // Enough to make any subnormal number normal.
  const Reg is_small = x < 0x1p-100;
  const Reg bits = Bitcast(Select(is_small, x * std::ldexp(1.0, kLift), x), integer);
  const Reg exponent = (bits - Bitcast(Like(x, std::numbers::sqrt2 / 2), integer)) >> fraction_bits;
  const Reg whole = Cast(exponent, x.type) - Select(is_small, kLift, Like(x, 0));
  const Reg is_ordinary = (x > 0) & (x < HUGE_VAL);
  const Reg log = Log(Select(is_ordinary, Bitcast(bits - (exponent << fraction_bits), x.type), x));
  return Select(is_ordinary, Fma(log, Like(x, std::numbers::log2e), whole), log);
}

// PoCL's f64 functions give NaN where exp(x) overflows and half of it does not.
Reg Hyperbolic(OpKind kind, Reg x) {
  const Reg usual = kind == OpKind::kCosh ? Cosh(x) : Sinh(x);
  if (x.type != ElementType::kF64 || x.builder->target().inlines_math) return usual;
  const Reg root = Exp(Abs(x) * 0.5);
  const Reg size = root * 0.5 * root;
  return Select(Abs(x) > 709, kind == OpKind::kCosh ? size : Select(x < 0, -size, size), usual);
}

// The result may be wider than the operands.
Reg FloatOp(OpKind kind, Reg a, Reg b) {
  const bool written_out = a.type == ElementType::kF32 && a.builder->target().inlines_math;
  switch (kind) {
    case OpKind::kAcos:
      return Acos(a);
    case OpKind::kAcosh:
      return Acosh(a);
    case OpKind::kAdd:
      return a + b;
    case OpKind::kAsin:
      return Asin(a);
    case OpKind::kAsinh:
      return Asinh(a);
    case OpKind::kAtan:
      return Atan(a);
    case OpKind::kAtan2:
      return Atan2(a, b);
    case OpKind::kAtanh:
      return Atanh(a);
    case OpKind::kBesselI1e:
      return BesselI1e(Widen(a));
    case OpKind::kCbrt:
      return Cbrt(a);
    case OpKind::kCeil:
      return Ceil(a);
    case OpKind::kCosh:
    case OpKind::kSinh:
      return Hyperbolic(kind, a);
    case OpKind::kCosine:
      return Cos(a);
    case OpKind::kDigamma:
      return Digamma(Widen(a));
    case OpKind::kDivide:
      return a / b;
    case OpKind::kErf:
      return written_out ? InlineErf(a) : Erf(a);
    case OpKind::kErfc:
      return Erfc(a);
    case OpKind::kErfInv:
      return ErfInv(Widen(a));
    case OpKind::kExp2:
      return Exp2(a);
    case OpKind::kExponential:
      return written_out ? InlineExp(a) : Exponential(a);
    case OpKind::kExponentialMinusOne:
      return Expm1(a);
    case OpKind::kFloor:
      return Floor(a);
    case OpKind::kImag:
      return Like(a, 0);
    case OpKind::kIsFinite:
      return Abs(a) < HUGE_VAL;
    case OpKind::kLgamma:
      return Lgamma(Widen(a));
    case OpKind::kLog:
      return written_out ? InlineLog(a) : Log(a);
    case OpKind::kLog2:
      return Log2(Widen(a));
    case OpKind::kLogistic:
      return Logistic(Widen(a));
    case OpKind::kLogPlusOne:
      return written_out ? InlineLog1p(a) : Log1p(a);
    case OpKind::kMaximum:
    case OpKind::kMinimum:
      return Extreme(kind == OpKind::kMaximum, a, b);
    case OpKind::kMultiply:
      return a * b;
    case OpKind::kPolygamma:
      return Polygamma(Widen(a), Widen(b));
    case OpKind::kPower:
      return Pow(a, b);
    case OpKind::kConj:
    case OpKind::kReal:
      return a;
    case OpKind::kRemainder:
      return Fmod(a, b);
    case OpKind::kRoundNearestAfz:
      return Round(a);
    case OpKind::kRoundNearestEven:
      return Rint(a);
    case OpKind::kRsqrt:
      return 1 / Sqrt(Widen(a));
    case OpKind::kSign:
      return Select(Abs(a) > 0, CopySign(Like(a, 1), a), a);
    case OpKind::kSine:
      return Sin(a);
    case OpKind::kSqrt:
      return Sqrt(a);
    case OpKind::kSquare:
      return a * a;
    case OpKind::kSubtract:
      return a - b;
    case OpKind::kChloTan:
    case OpKind::kTan:
      return UnlessTiny(a, Tan(a));
    case OpKind::kTanh:
      return written_out ? InlineTanh(a) : UnlessTiny(a, Tanh(a));
    case OpKind::kZeta:
      return Zeta(Widen(a), Widen(b));
    default:
      NoLowering(kind, a.type);
  }
}

// Bits that order as IEEE's totalOrder orders the floats.
Reg TotalOrderKey(const Element& element) {
  const Reg bits = BitsOf(IsNarrow(element.type) ? Convert(element, ElementType::kF32) : element);
  return Select(bits >= SignBit(bits), ~bits, bits | SignBit(bits));
}

Reg CompareScalars(std::string_view direction, Reg a, Reg b) {
  if (direction == "EQ") return a == b;
  if (direction == "NE") return a != b;
  if (direction[0] == 'G') std::swap(a, b);
  return direction[1] == 'T' ? a < b : a <= b;
}

Reg Compare(std::string_view direction, const Element& a, const Element& b,
            bool total_order = false) {
  if (total_order) return CompareScalars(direction, TotalOrderKey(a), TotalOrderKey(b));
  const Reg first = CompareScalars(direction, Unpack(a), Unpack(b));
  return IsComplex(a.type)
             ? Select(a.real == b.real, CompareScalars(direction, a.imag, b.imag), first)
             : first;
}

Element NextAfter(const Element& from, const Element& towards) {
  const Reg a = Unpack(from);
  const Reg b = Unpack(towards);
  const Reg bits = BitsOf(from);
  const uint64_t sign = SignMask(from.type);
  Reg stepped = Select((a < b) == (a > 0), bits + 1, bits - 1);
  if (HasNanForNegativeZero(from.type)) stepped = Select(stepped == sign, 0, stepped);
  const Reg from_zero = (BitsOf(towards) & sign) | 1;
  const Reg moved = Select(IsNan(a), bits, Select(a == 0, from_zero, stepped));
  return FromBits(from.type, Select((a == b) | IsNan(b), BitsOf(towards), moved));
}

Element ReducePrecision(const Element& element, int64_t exponent_bits, int64_t fraction_bits) {
  const ElementInfo& info = Info(element.type);
  if (IsNarrow(element.type)) {
    const Element reduced = ReducePrecision(
        Convert(element, ElementType::kF32), exponent_bits < info.exponent_bits ? exponent_bits : 8,
        fraction_bits < info.fraction_bits ? fraction_bits : 23);
    return Convert(reduced, element.type);
  }
  Reg bits = BitsOf(element);
  const Reg sign = bits & SignBit(bits);
  const Reg infinity = Like(bits, (int64_t{1} << info.exponent_bits) - 1) << info.fraction_bits;
  if (const int64_t dropped = info.fraction_bits - fraction_bits; dropped > 0) {
    const int64_t unit = int64_t{1} << dropped;
    bits = (bits + (unit / 2 - 1) + (bits >> dropped & 1)) & -unit;
  }
  if (exponent_bits < info.exponent_bits) {
    const int64_t bias = (int64_t{1} << (info.exponent_bits - 1)) - 1;
    const int64_t reach = (int64_t{1} << (exponent_bits - 1)) - 1;
    const Reg exponent = (bits & infinity) >> info.fraction_bits;
    bits = Select(exponent > bias + reach, sign | infinity,
                  Select(exponent <= bias - reach, sign, bits));
  }
  // A format with no fraction has no NaN.
  const Element nan = fraction_bits > 0 ? element : FromBits(element.type, infinity);
  return Select(IsNan(Unpack(element)), nan, FromBits(element.type, bits));
}

// A product of small floats is exact in a wider type. The sum is rounded to odd there, so that
// rounding it again does no harm.
Element FusedMultiplyAdd(const Elements& operands) {
  const ElementType type = operands[0].type;
  if (!IsSmallFloat(type)) return {type, Fma(operands[0].real, operands[1].real, operands[2].real)};
  // A product of bf16 can leave the range of f32, and the sum bring it back.
  const bool needs_f64 = type == ElementType::kBF16 && operands[0].real.builder->target().has_f64;
  const auto wide = [&](const Element& x) {
    return needs_f64 ? Cast(Unpack(x), ElementType::kF64) : Widen(Unpack(x));
  };
  const Reg product = wide(operands[0]) * wide(operands[1]);
  const Reg term = wide(operands[2]);
  const Reg sum = product + term;
  const Reg moved = sum - product;
  const Reg error = (product - (sum - moved)) + (term - moved);
  const Reg bits = Bitcast(sum, BitsType(sum.type));
  const Reg truncated = bits - Cast((error < 0) ^ (sum < 0), bits.type);
  return Pack(type, Select(Abs(error) > 0, Bitcast(truncated | 1, sum.type), sum));
}

Element Arithmetic(OpKind kind, const Elements& operands, ElementType result) {
  const Element& a = operands.front();
  const Element& b = operands.back();
  if (IsComplex(a.type)) {
    if (kind != OpKind::kMaximum && kind != OpKind::kMinimum) return EmitComplex(kind, operands);
    return Select(Compare(kind == OpKind::kMaximum ? "GT" : "LT", a, b), a, b);
  }
  if (IsInteger(a.type) && IsNarrow(a.type)) return SubByteIntegerOp(kind, a, b);
  if (!IsFloat(a.type)) return {result, IntegerOp(kind, a.real, b.real)};
  if (kind == OpKind::kAbs || kind == OpKind::kNegate) {
    const bool is_abs = kind == OpKind::kAbs;
    if (!Info(result).has.negative_zero) return Pack(result, is_abs ? Abs(Unpack(a)) : -Unpack(a));
    const uint64_t sign = SignMask(result);
    return FromBits(result, is_abs ? BitsOf(a) & ~sign : BitsOf(a) ^ sign);
  }
  return Pack(result, FloatOp(kind, Unpack(a), Unpack(b)));
}

}  // namespace

Element EmitElementwise(const ir::Op& op, const Elements& operands, ElementType result) {
  const ir::Attributes& attributes = op.attributes;
  switch (op.kind) {
    case OpKind::kClamp:
      return Arithmetic(
          OpKind::kMinimum,
          {Arithmetic(OpKind::kMaximum, {operands[1], operands[0]}, result), operands[2]}, result);
    case OpKind::kCompare:
      return {result, Compare(attributes.Text("comparison_direction"), operands[0], operands[1],
                              attributes.Text("compare_type", "") == "TOTALORDER")};
    case OpKind::kComplex:
      return {result, operands[0].real, operands[1].real};
    case OpKind::kConvert:
      return Convert(operands[0], result);
    case OpKind::kFma:
      return FusedMultiplyAdd(operands);
    case OpKind::kNextAfter:
      return NextAfter(operands[0], operands[1]);
    case OpKind::kReducePrecision:
      return ReducePrecision(operands[0], attributes.Integer("exponent_bits"),
                             attributes.Integer("mantissa_bits"));
    case OpKind::kSelect:
      return Select(operands[0].real, operands[1], operands[2]);
    default:
      return Arithmetic(op.kind, operands, result);
  }
}

}  // namespace assay::compiler
