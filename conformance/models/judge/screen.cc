#include "assay/conformance/models/judge/screen.h"

#include <cmath>

namespace assay::models {
namespace {

#define ASSAY_SCREEN(...)                                          \
  Screen([=]([[maybe_unused]] double a, [[maybe_unused]] double b, \
             [[maybe_unused]] double c) -> double { return __VA_ARGS__; })

double Larger(double a, double b) { return a > b || std::isnan(a) ? a : b; }
double Smaller(double a, double b) { return a < b || std::isnan(a) ? a : b; }

Screen ComparisonScreen(const ir::Op& op, ElementType from) {
  const std::string_view direction = op.attributes.Text("comparison_direction");
  const bool is_unequal = direction == "NE";
  const double if_less = direction.starts_with('L') || is_unequal ? 1 : 0;
  const double if_greater = direction.starts_with('G') || is_unequal ? 1 : 0;
  const double if_equal = !direction.ends_with('T') && !is_unequal ? 1 : 0;
  const bool is_total = op.attributes.Text("compare_type", "") == "TOTALORDER";
  const double if_unordered = is_total || !IsFloat(from) ? NAN : (is_unequal ? 1 : 0);
  return Screen([=](double a, double b, double /*c*/) {
    if (a != b) return a < b ? if_less : (a > b ? if_greater : if_unordered);
    return is_total && a == 0 && std::signbit(a) != std::signbit(b) ? NAN : if_equal;
  });
}

// For those that are exact in any real type, or that doubles round as IEEE 754 asks.
std::optional<Screen> PlainScreen(const ir::Op& op, ElementType from, ElementType to) {
  using enum ir::OpKind;
  switch (op.kind) {
    case kAbs:
      return ASSAY_SCREEN(std::abs(a));
    case kAdd:
      return ASSAY_SCREEN(a + b);
    case kClamp:
      return ASSAY_SCREEN(Smaller(Larger(b, a), c));
    case kCompare:
      return ComparisonScreen(op, from);
    case kConvert:
      if (to == ElementType::kBool) return ASSAY_SCREEN(a != 0);
      return IsFloat(to) ? ASSAY_SCREEN(a) : ASSAY_SCREEN(std::trunc(a));
    case kFloor:
      return ASSAY_SCREEN(std::floor(a));
    case kIsFinite:
      return ASSAY_SCREEN(std::isfinite(a));
    case kMaximum:
      return ASSAY_SCREEN(Larger(a, b));
    case kMinimum:
      return ASSAY_SCREEN(Smaller(a, b));
    case kMultiply:
      return ASSAY_SCREEN(a * b);
    case kNegate:
      return ASSAY_SCREEN(-a);
    case kSelect:
      return ASSAY_SCREEN(a != 0 ? b : c);
    case kSquare:
      return ASSAY_SCREEN(a * a);
    case kSubtract:
      return ASSAY_SCREEN(a - b);
    case kDivide:
      return IsFloat(to) ? std::optional(ASSAY_SCREEN(a / b)) : std::nullopt;
    default:
      return std::nullopt;
  }
}

// For floats that are narrower than f64.
std::optional<Screen> FunctionScreen(ir::OpKind kind) {
  using enum ir::OpKind;
  switch (kind) {
    case kCosine:
      return ASSAY_SCREEN(std::cos(a));
    case kErf:
      return ASSAY_SCREEN(std::erf(a));
    case kErfc:
      return ASSAY_SCREEN(std::erfc(a));
    case kExponential:
      return ASSAY_SCREEN(std::exp(a));
    case kExponentialMinusOne:
      return ASSAY_SCREEN(std::expm1(a));
    case kLog:
      return ASSAY_SCREEN(std::log(a));
    case kLogistic:
      return ASSAY_SCREEN(1 / (1 + std::exp(-a)));
    case kLogPlusOne:
      return ASSAY_SCREEN(std::log1p(a));
    case kPower:
      return ASSAY_SCREEN(std::pow(a, b));
    case kRsqrt:
      return ASSAY_SCREEN(1 / std::sqrt(a));
    case kSine:
      return ASSAY_SCREEN(std::sin(a));
    case kSqrt:
      return ASSAY_SCREEN(std::sqrt(a));
    case kTanh:
      return ASSAY_SCREEN(std::tanh(a));
    default:
      return std::nullopt;
  }
}

// For bools, and unsigned integers of up to 32 bits.
std::optional<Screen> BitScreen(ir::OpKind kind, int width) {
  using enum ir::OpKind;
  const auto on_bits = [width](auto function) {
    const auto bits = [](double x) { return static_cast<uint64_t>(static_cast<int64_t>(x)); };
    const uint64_t mask = (uint64_t{1} << width) - 1;
    return ASSAY_SCREEN(static_cast<double>(function(bits(a), bits(b)) & mask));
  };
  switch (kind) {
    case kAdd:
      return width > 1 ? on_bits(std::plus()) : on_bits(std::bit_or());
    case kAnd:
      return on_bits(std::bit_and());
    case kMultiply:
      return on_bits(std::multiplies());
    case kNot:
      return on_bits([](uint64_t a, uint64_t /*b*/) { return ~a; });
    case kOr:
      return on_bits(std::bit_or());
    case kShiftLeft:
      return on_bits([](uint64_t a, uint64_t b) { return b < 32 ? a << b : 0; });
    case kShiftRightLogical:
      return on_bits([](uint64_t a, uint64_t b) { return b < 32 ? a >> b : 0; });
    case kSubtract:
      return on_bits(std::minus());
    case kXor:
      return on_bits(std::bit_xor());
    default:
      return std::nullopt;
  }
}

#undef ASSAY_SCREEN

}  // namespace

std::optional<Screen> Screen::Of(const ir::Op& op, ElementType from, ElementType to) {
  const bool loses_bits =
      op.kind == ir::OpKind::kConvert && IsInteger(from) && ByteWidth(from) == 8;
  if (IsComplex(from) || IsComplex(to) || IsNarrow(from) || IsNarrow(to) || loses_bits)
    return std::nullopt;
  std::optional<Screen> screen;
  if (!IsFloat(from) && !IsSigned(from) && ByteWidth(from) <= 4)
    screen = BitScreen(op.kind, BitWidth(from));
  if (IsFloat(from) && from != ElementType::kF64) screen = FunctionScreen(op.kind);
  return screen ? screen : PlainScreen(op, from, to);
}

}  // namespace assay::models
