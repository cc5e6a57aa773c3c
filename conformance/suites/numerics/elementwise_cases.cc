// One case for each elementwise op and type, and for each pair of types that convert joins.
#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/suites/numerics/elementwise_judge.h"

namespace assay::suite {
namespace {

using ir::OpKind;
using ir::Values;

constexpr int64_t kRandomInputs = 8191;

// The ops whose result IEEE 754 or the specification fixes to the last bit.
constexpr std::array kExactOps = {OpKind::kAbs,
                                  OpKind::kAdd,
                                  OpKind::kAnd,
                                  OpKind::kCeil,
                                  OpKind::kCountLeadingZeros,
                                  OpKind::kFloor,
                                  OpKind::kImag,
                                  OpKind::kIsFinite,
                                  OpKind::kMaximum,
                                  OpKind::kMinimum,
                                  OpKind::kMultiply,
                                  OpKind::kNegate,
                                  OpKind::kNot,
                                  OpKind::kOr,
                                  OpKind::kPopcnt,
                                  OpKind::kReal,
                                  OpKind::kRemainder,
                                  OpKind::kRoundNearestAfz,
                                  OpKind::kRoundNearestEven,
                                  OpKind::kShiftLeft,
                                  OpKind::kShiftRightArithmetic,
                                  OpKind::kShiftRightLogical,
                                  OpKind::kSign,
                                  OpKind::kSubtract,
                                  OpKind::kXor};

// The ops whose accuracy on inexact types is the profile's to say.
constexpr std::array kFunctions = {OpKind::kAtan2,
                                   OpKind::kCbrt,
                                   OpKind::kCosine,
                                   OpKind::kDivide,
                                   OpKind::kErf,
                                   OpKind::kExponential,
                                   OpKind::kExponentialMinusOne,
                                   OpKind::kLog,
                                   OpKind::kLogistic,
                                   OpKind::kLogPlusOne,
                                   OpKind::kPower,
                                   OpKind::kRsqrt,
                                   OpKind::kSine,
                                   OpKind::kSqrt,
                                   OpKind::kTan,
                                   OpKind::kTanh};

// Every combination of special values, then random ones.
Arrays Operands(Inputs& inputs, ElementType type, int count,
                const std::vector<reference::Scalar>& specials) {
  int64_t combinations = 1;
  for (int i = 0; i < count; ++i) combinations *= std::ssize(specials);
  Arrays operands;
  for (int64_t period = 1; std::ssize(operands) < count; period *= std::ssize(specials)) {
    HostArray& operand =
        operands.emplace_back(inputs.Mixed({type, {(combinations + kRandomInputs) | 1}}));
    for (int64_t i = 0; i < combinations; ++i)
      reference::Write(operand, i, specials[i / period % specials.size()]);
  }
  return operands;
}

bool IsExact(OpKind op, ElementType type) {
  if (!IsInexact(type)) return true;
  if (IsComplex(type) && (op == OpKind::kAbs || op == OpKind::kMultiply || op == OpKind::kSign))
    return false;
  return std::ranges::find(kExactOps, op) != kExactOps.end();
}

// The specification has no complex remainder, and does not pick the branches of the other two.
bool IsSpecified(OpKind op, ElementType type) {
  return !IsComplex(type) ||
         (op != OpKind::kRemainder && op != OpKind::kCbrt && op != OpKind::kAtan2);
}

const char* ExactRequirement(ElementType type) { return IsInexact(type) ? "NUM-3" : "NUM-2"; }

using Scalars = std::vector<reference::Scalar>;

bool IsTiny(ElementType type, reference::Scalar x) {
  return std::abs(x) < reference::SmallestNormal(type);
}

bool Picks(OpKind op, ElementType type) {
  return IsFloat(type) && (op == OpKind::kMaximum || op == OpKind::kMinimum);
}

// Operands that backends are known to treat apart. They get a case of their own, so that a miss
// there neither hides a fault on ordinary operands nor is taken for one.
struct Corner {
  const char* name;
  const char* requirement;
  bool (*applies)(OpKind op, ElementType type);
  bool (*holds)(OpKind op, ElementType type, const Scalars& operands);
};

constexpr std::array kCorners = std::to_array<Corner>({
    {"signed_zeros", "NUM-3", Picks,
     [](OpKind, ElementType type, const Scalars& x) {
       return IsTiny(type, x[0]) && IsTiny(type, x[1]);
     }},
    {"nan", "NUM-3", Picks,
     [](OpKind, ElementType, const Scalars& x) {
       return std::isnan(x[0].real()) || std::isnan(x[1].real());
     }},
    {"large_exponent", "NUM-2",
     [](OpKind op, ElementType type) { return IsInteger(type) && op == OpKind::kPower; },
     [](OpKind, ElementType, const Scalars& x) { return x[1].real() >= 64; }},
    {"subnormal", "NUM-14",
     [](OpKind op, ElementType type) { return IsFloat(type) && !IsExact(op, type); },
     [](OpKind, ElementType type, const Scalars& x) {
       return std::ranges::any_of(
           x, [&](reference::Scalar v) { return v.real() != 0 && IsTiny(type, v); });
     }},
    {"near_zero", "NUM-15",
     [](OpKind op, ElementType type) {
       return IsComplex(type) && (op == OpKind::kSine || op == OpKind::kCosine);
     },
     [](OpKind op, ElementType, const Scalars& x) {
       return std::abs(op == OpKind::kSine ? std::sin(x[0]) : std::cos(x[0])) < 0.25;
     }},
    {"extreme", "NUM-16",
     [](OpKind op, ElementType type) {
       return op == OpKind::kCbrt && Info(type).exponent_bits >= 8;
     },
     [](OpKind, ElementType, const Scalars& x) {
       return std::isnormal(x[0].real()) && std::abs(std::ilogb(x[0].real())) > 24;
     }},
});

// The places at which the first corner that holds is `wanted`, or at which none does if that is
// null.
Arrays Within(const Corner* wanted, OpKind op, const Arrays& operands) {
  const ElementType type = operands[0].element();
  std::vector<Scalars> kept;
  for (int64_t i = 0; i < operands[0].size(); ++i) {
    Scalars x;
    for (const HostArray& operand : operands) x.push_back(reference::Read(operand, i));
    const auto* const corner = std::ranges::find_if(
        kCorners, [&](const Corner& c) { return c.applies(op, type) && c.holds(op, type, x); });
    if (corner == (wanted != nullptr ? wanted : kCorners.end())) kept.push_back(std::move(x));
  }
  // An odd size leaves a tail after any width of vector.
  if (kept.size() % 2 == 0) kept.push_back(kept.at(0));
  Arrays arrays(operands.size(), HostArray({type, {std::ssize(kept)}}));
  for (int64_t i = 0; i < std::ssize(kept); ++i) {
    for (size_t k = 0; k < arrays.size(); ++k) reference::Write(arrays[k], i, kept[i][k]);
  }
  return arrays;
}

void AddOp(Cases& cases, OpKind op) {
  for (const ElementType type : TypesOf(op)) {
    if (!IsSpecified(op, type)) continue;
    const bool exact = IsExact(op, type);
    const auto add = [&](const std::string& name, const char* requirement, const Corner* corner) {
      cases.push_back(NumericsCase(
          name, requirement, {type}, [=](Inputs& inputs, const Profile& profile) -> Problems {
            return {ElementwiseProblem(
                Within(corner, op, Operands(inputs, type, Info(op).operands, SpecialValues(type))),
                [&](const Values& x) { return Values{Apply(op, x)}; },
                {exact ? 0 : profile.UlpBound(op, type), profile.may_flush_subnormals()})};
          }));
    };
    const std::string name(Info(op).short_name());
    add(name, exact ? ExactRequirement(type) : "NUM-4", nullptr);
    for (const Corner& corner : kCorners) {
      if (corner.applies(op, type)) add(name + "/" + corner.name, corner.requirement, &corner);
    }
  }
}

void AddComparisons(Cases& cases, ElementType type) {
  cases.push_back(NumericsCase(
      "compare", ExactRequirement(type), {type}, [=](Inputs& inputs, const Profile& profile) {
        Problems problems;
        const Arrays operands = Operands(inputs, type, 2, SpecialValues(type));
        for (const std::string_view direction : {"EQ", "NE", "LT", "LE", "GT", "GE"}) {
          // The specification plans to drop the ordering of complex numbers.
          if (IsComplex(type) && direction != "EQ" && direction != "NE") continue;
          problems.push_back(ElementwiseProblem(
              operands, [&](const Values& x) { return Values{Compare(x[0], direction, x[1])}; },
              {.may_flush = profile.may_flush_subnormals()}));
        }
        return problems;
      }));
}

void AddConversion(Cases& cases, ElementType from, ElementType to) {
  cases.push_back(NumericsCase(
      "convert", "NUM-5", {from, to}, [=](Inputs& inputs, const Profile& profile) -> Problems {
        std::vector<reference::Scalar> specials = SpecialValues(from);
        if (IsFloat(
                to)) {  // Ties that must go down, and up, and a value that truncation gets wrong.
          const reference::Wide gap = reference::Ulp(to, 1);
          specials.insert(specials.end(), {1 + gap / 2, 1 + 3 * gap / 2, 3.14L});
        }
        return {ElementwiseProblem(Operands(inputs, from, 1, specials),
                                   [&](const Values& x) { return Values{Convert(x[0], to)}; },
                                   {.may_flush = profile.may_flush_subnormals()})};
      }));
}

void AddElementwiseCases(Cases& cases) {
  for (const OpKind op : kExactOps) AddOp(cases, op);
  for (const OpKind op : kFunctions) AddOp(cases, op);
  for (const ElementInfo& from : kElementTypes) {
    AddComparisons(cases, from.type);
    for (const ElementInfo& to : kElementTypes) {
      if (from.type != to.type) AddConversion(cases, from.type, to.type);
    }
  }
}

const Registration kRegistration(AddElementwiseCases);

}  // namespace
}  // namespace assay::suite
