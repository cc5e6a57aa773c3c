#include "assay/conformance/programs/judge/functions.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/reference/elementwise.h"

namespace assay::programs {
namespace {

using ir::OpKind;
using enum OpKind;
using Scalars = std::span<const reference::Scalar>;

bool IsAmong(OpKind op, std::initializer_list<OpKind> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

bool IsTiny(ElementType type, reference::Scalar x) {
  return Abs(x) < reference::SmallestNormal(type);
}

reference::Wide RoughSize(OpKind op, Scalars x) {
  return Abs(reference::ComplexFunction(op, x[0], {}, ElementType::kC64));
}

bool Picks(OpKind op, ElementType type) {
  return IsFloat(type) && IsAmong(op, {kClamp, kMaximum, kMinimum});
}

constexpr std::array kCorners = std::to_array<Corner>({
    {"signed_zeros", "NUM-3",
     [](OpKind op, ElementType type) { return Picks(op, type) && Info(type).has.negative_zero; },
     [](OpKind, ElementType type, Scalars x) {
       return std::ranges::count_if(x, [&](reference::Scalar v) { return IsTiny(type, v); }) > 1;
     }},
    {"nan", "NUM-3",
     [](OpKind op, ElementType type) { return Picks(op, type) && Info(type).has.nan; },
     [](OpKind, ElementType, Scalars x) {
       return std::ranges::any_of(x, [](reference::Scalar v) { return IsNan(v.real()); });
     }},
    {"large_exponent", "NUM-2",
     [](OpKind op, ElementType type) { return IsInteger(type) && !IsNarrow(type) && op == kPower; },
     [](OpKind, ElementType, Scalars x) { return x[1].real() >= 64; }},
    {"subnormal", "NUM-14",
     [](OpKind op, ElementType type) {
       return IsFloat(type) && !IsNarrow(type) && !IsExact(op, type) && !IsComposed(op);
     },
     [](OpKind, ElementType type, Scalars x) {
       return std::ranges::any_of(
           x, [&](reference::Scalar v) { return v.real() != 0 && IsTiny(type, v); });
     }},
    {"equal_real_parts", "NUM-27",
     [](OpKind op, ElementType type) {
       return IsComplex(type) && IsAmong(op, {kMaximum, kMinimum});
     },
     [](OpKind, ElementType, Scalars x) { return x[0].real() == x[1].real(); }},
    {"near_zero", "NUM-15",
     [](OpKind op, ElementType type) { return IsComplex(type) && (op == kSine || op == kCosine); },
     [](OpKind op, ElementType, Scalars x) { return RoughSize(op, x) < 0.25; }},
    {"near_pole", "NUM-15",
     [](OpKind op, ElementType type) {
       return IsComplex(type) && IsAmong(op, {kLogistic, kTan, kTanh});
     },
     [](OpKind op, ElementType, Scalars x) { return RoughSize(op, x) > 3; }},
    {"extreme", "NUM-16",
     [](OpKind op, ElementType type) { return op == kCbrt && Info(type).exponent_bits >= 8; },
     [](OpKind, ElementType, Scalars x) {
       return x[0] != 0 && IsFinite(x[0]) && std::abs(Ilogb(x[0].real())) > 24;
     }},
});

}  // namespace

std::string CaseName(OpKind op) {
  return op == kChloTan ? "chlo_tan" : std::string(Info(op).short_name());
}

bool IsSpecified(OpKind op, ElementType type) {
  if (op == kComplex) return IsFloat(type) && ByteWidth(type) >= 4;
  if (op == kNegate && !Info(type).has.sign) return false;
  if (op == kReducePrecision && IsNarrow(type)) return false;
  if (op == kConj) return IsComplex(type);
  if (op == kClamp) return !IsComplex(type);  // The specification plans to drop that.
  // There is no complex remainder, and nothing picks the branches of the other two.
  return Info(op).Accepts(type) && !(IsComplex(type) && IsAmong(op, {kRemainder, kCbrt, kAtan2}));
}

bool IsComposed(OpKind op) { return Info(op).name.starts_with("chlo.") && op != kErf; }

bool IsSpecialFunction(OpKind op) {
  return IsAmong(op, {kBesselI1e, kDigamma, kErfInv, kLgamma, kPolygamma, kZeta});
}

bool IsRealFunction(OpKind op) {
  return ir::IsElementwise(op) && Info(op).Accepts(ElementType::kF32) &&
         !IsAmong(op, {kClamp, kCompare, kComplex, kConj, kConvert, kFma, kImag, kIsFinite, kReal,
                       kReducePrecision});
}

const char* RequirementOf(OpKind op, ElementType type) {
  if (IsSpecialFunction(op)) return "NUM-19";
  if (IsComposed(op)) return "NUM-18";
  if (!IsExact(op, type)) return "NUM-4";
  return IsInexact(type) ? "NUM-3" : "NUM-2";
}

std::span<const Corner> Corners() { return kCorners; }

const Corner* CornerOf(OpKind op, ElementType type, Scalars operands) {
  const auto* const found = std::ranges::find_if(kCorners, [&](const Corner& corner) {
    return corner.applies(op, type) && corner.holds(op, type, operands);
  });
  return found == kCorners.end() ? nullptr : found;
}

bool RoundsTwice(reference::Scalar x, ElementType to) {
  using enum ElementType;
  const auto differs_by_way_of = [&](ElementType middle) {
    if (Info(middle).fraction_bits <= Info(to).fraction_bits) return false;
    // The way to a narrow float is often by f16, which is no excuse for leaving its range.
    const bool is_in_range = Info(to).exponent_bits <= Info(middle).exponent_bits &&
                             !reference::Overflows(middle, x.real());
    const reference::Scalar first =
        middle == kF16 && !is_in_range
            ? reference::RoundToFormat(x.real(), 11, Info(kF16).fraction_bits)
            : reference::Round(middle, x);
    return !reference::IsSame(reference::Round(to, first), reference::Round(to, x));
  };
  return IsInexact(to) && (differs_by_way_of(kC64) || differs_by_way_of(kC128) ||
                           (IsNarrow(to) && differs_by_way_of(kF16)));
}

const char* RequirementAt(OpKind op, ElementType type, ElementType result, Scalars operands) {
  if (op == kConvert) return RoundsTwice(operands[0], result) ? "NUM-26" : "NUM-5";
  const Corner* const corner = CornerOf(op, type, operands);
  return corner != nullptr ? corner->requirement : RequirementOf(op, type);
}

}  // namespace assay::programs
