// Rows for each elementwise op and type, and for each pair of types that convert joins.
#include <algorithm>
#include <array>
#include <cmath>

#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/operands.h"
#include "assay/conformance/suites/numerics/terms.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/precision_attributes.h"

namespace assay::suite {
namespace {

using ir::OpKind;
using ir::Values;
using reference::Scalar;
using Rows = std::vector<ProblemRow>;

// Either side of the usual widths of vectors, warps and work-groups.
const std::vector<Dims>& Shapes() {
  static const std::vector<Dims> kShapes = {{},   {3, 0},   {7},      {17},  {31},
                                            {65}, {16, 16}, {33, 31}, {1025}};
  return kShapes;
}

// The op with each setting of its attributes, or to `result` if it is a conversion.
Values ApplyEachWay(OpKind op, const Values& x, ElementType result) {
  Values results;
  if (op == OpKind::kCompare) {
    for (const std::string_view direction : {"EQ", "NE", "LT", "LE", "GT", "GE"}) {
      // The specification plans to drop the ordering of complex numbers.
      if (!IsComplex(x[0].element()) || results.size() < 2)
        results.push_back(Compare(x[0], direction, x[1]));
    }
  } else if (op == OpKind::kReducePrecision) {
    for (const auto& [exponent, mantissa] : {std::pair(5, 2), {4, 3}, {8, 7}, {5, 10}}) {
      results.push_back(
          x[0].builder->Emit(op, x,
                             {{"exponent_bits", ir::Attribute::Integer(exponent, "i32")},
                              {"mantissa_bits", ir::Attribute::Integer(mantissa, "i32")}})[0]);
    }
  } else {
    results.push_back(op == OpKind::kConvert ? Convert(x[0], result) : Apply(op, x));
  }
  return results;
}

// The specification lets a backend do anything with these, and some fail the whole run.
bool MayTrap(OpKind op, ElementType type, std::span<const Scalar> x) {
  if (!IsIntegerDivision(op, type)) return false;
  const reference::Wide least = reference::LeastInteger(type);
  return x[1].real() == 0 || (x[0].real() == least && x[1].real() == -1);
}

// The operands of `more`, the hard ones and then random ones, as far as they are `wanted`.
Arrays Operands(Inputs& inputs, OpKind op, ElementType type,
                const std::function<bool(std::span<const Scalar>)>& wanted,
                const Arrays& more = {}) {
  const bool is_exhaustive = IsNarrow(type) && Info(op).operands < 3;
  const int64_t random = is_exhaustive ? 1 : IsSpecialFunction(op) ? 255 : 8191;
  const size_t count = Info(op).operands;
  std::vector<Scalar> kept;
  for (const Arrays& part :
       {more, HardOperands(op, type), RandomOperands(inputs, op, {type, {random}})}) {
    for (int64_t i = 0; !part.empty() && i < part[0].size(); ++i) {
      for (const HostArray& operand : part) kept.push_back(reference::Read(operand, i));
      if (!wanted(std::span(kept).last(count))) kept.resize(kept.size() - count);
    }
  }
  // An odd size leaves a tail after any width of vector.
  const auto size = static_cast<int64_t>(kept.size() / count | 1);
  Arrays arrays(count, HostArray({type, {size}}));
  for (int64_t i = 0; i < size; ++i) {
    for (size_t k = 0; k < count; ++k)
      reference::Write(arrays[k], i, kept.at((i * count + k) % kept.size()));
  }
  return arrays;
}

// One program with the op at each shape.
Problems InEachShape(Inputs& inputs, OpKind op, ElementType type, ElementType result) {
  Arrays operands;
  for (const Dims& dims : Shapes())
    std::ranges::move(EasyOperands(inputs, op, {type, dims}), std::back_inserter(operands));
  return {ElementwiseProblem(std::move(operands), [&](const Values& x) {
    Values results;
    for (auto at = x.begin(); at != x.end(); at += Info(op).operands) {
      const Values ways = ApplyEachWay(op, {at, at + Info(op).operands}, result);
      results.push_back(ways[results.size() % ways.size()]);
    }
    return results;
  })};
}

void AddShapes(Rows& rows, OpKind op, ElementType type, ElementType result,
               const char* requirement) {
  // The reference takes too long over these, and a backend makes them of ops that have this row.
  if (IsSpecialFunction(op)) return;
  rows.push_back(
      {CaseName(op) + "/shapes",
       requirement,
       {type},
       WithOtherData([=](Inputs& inputs) { return InEachShape(inputs, op, type, result); }),
       op == OpKind::kAdd ||
           ((op == OpKind::kTanh || op == OpKind::kSinh) && type == ElementType::kF32),
       FeaturesOf(op)});
}

void AddOp(Rows& rows, OpKind op, ElementType type) {
  bool quick = !IsComposed(op) || type == ElementType::kF32;
  if (IsNarrow(type)) quick = op == OpKind::kAdd;
  const auto add = [&](const std::string& name, const char* requirement, const Corner* corner) {
    const ProblemMaker make = [=](Inputs& inputs) -> Problems {
      const auto in_corner = [&](std::span<const Scalar> x) {
        return CornerOf(op, type, x) == corner && !MayTrap(op, type, x);
      };
      return {ElementwiseProblem(Operands(inputs, op, type, in_corner),
                                 [&](const Values& x) { return ApplyEachWay(op, x, type); })};
    };
    rows.push_back({name, requirement, {type}, make, quick, FeaturesOf(op)});
    // A backend computes these in a wider type, whose own cases test the function.
    rows.back().is_only_in_full =
        IsNarrow(type) && !IsLeadingNarrow(type) && !IsExact(op, type) && op != OpKind::kDivide;
  };
  add(CaseName(op), RequirementOf(op, type), nullptr);
  for (const Corner& corner : Corners()) {
    if (corner.applies(op, type))
      add(CaseName(op) + "/" + corner.name, corner.requirement, &corner);
  }
  if (!IsNarrow(type))
    AddShapes(rows, op, type, type, IsComposed(op) ? "NUM-28" : RequirementOf(op, type));
}

// Whether `standard` has the conversion. `full` has them all.
bool IsUsualConversion(ElementType from, ElementType to) {
  using enum ElementType;
  if (IsNarrow(from) == IsNarrow(to))
    return !IsNarrow(from) || (IsLeadingNarrow(from) && IsLeadingNarrow(to));
  constexpr std::array kPartners = {kBool, kI8, kI32, kU8, kF16, kBF16, kF32, kF64};
  return std::ranges::count(kPartners, IsNarrow(from) ? to : from) > 0;
}

// Every conversion is asked about whenever the cases are listed, so this looks at few values.
bool MayRoundTwice(ElementType from, ElementType to) {
  if (IsNarrow(from)) return false;
  // Among the subnormals of f16, a bf16 has bits to lose.
  if (IsNarrow(to) && (from != ElementType::kBF16 || Info(to).exponent_bits != 5)) {
    const bool reaches_past_f16 = IsInexact(from) || reference::LargestFinite(to) > 4096;
    const int digits = IsInexact(from) ? Info(from).fraction_bits + 1 : BitWidth(from);
    return IsFloat(to) && digits > 11 && reaches_past_f16;
  }
  const HostArray ties = AroundTies(from, to);
  for (int64_t i = 0; i < ties.size(); ++i) {
    if (programs::RoundsTwice(reference::Read(ties, i), to)) return true;
  }
  return false;
}

void AddConversion(Rows& rows, ElementType from, ElementType to) {
  const auto add = [&](const char* name, const char* requirement, bool twice) {
    const ProblemMaker make = [=](Inputs& inputs) -> Problems {
      const auto wanted = [&](std::span<const Scalar> x) {
        return programs::RoundsTwice(x[0], to) == twice;
      };
      return {ElementwiseProblem(
          Operands(inputs, OpKind::kConvert, from, wanted, {AroundTies(from, to)}),
          [&](const Values& x) { return Values{Convert(x[0], to)}; })};
    };
    rows.push_back({name, requirement, {from, to}, make});
    rows.back().is_only_in_full = !IsUsualConversion(from, to);
    if (IsNarrow(from) || IsNarrow(to)) {
      const ElementType partner = IsFloat(from) ? ElementType::kF32 : ElementType::kI32;
      rows.back().quick =
          !twice && IsFloat(from) == IsFloat(to) && (from == partner || to == partner);
    }
  };
  add("convert", "NUM-5", false);
  if (MayRoundTwice(from, to)) add("convert/beside_ties", "NUM-26", true);
}

// Numbers beyond a narrow float's range, whose conversion the specification leaves open.
void AddOverflow(Rows& rows, ElementType type) {
  const reference::Wide largest = reference::LargestFinite(type);
  const reference::Wide beyond = largest * 1.75;
  const ProblemMaker make = [=](Inputs& /*inputs*/) -> Problems {
    const std::vector<reference::Wide> values = {beyond, Info(type).has.sign ? -beyond : beyond,
                                                 reference::LargestFinite(ElementType::kF32)};
    HostArray operand({ElementType::kF32, {std::ssize(values)}});
    for (int64_t i = 0; i < operand.size(); ++i) reference::Write(operand, i, values[i]);
    return {ExactProblem(
        {operand}, [&](const Values& x) { return Values{Convert(x[0], type)}; },
        [=](programs::Place place, Scalar actual) {
          return actual == CopySign(largest, values[place.element]);
        })};
  };
  rows.push_back({"measured/overflow", "NUM-33", {type}, make});
  rows.back().measure = [=](const Arrays& results) -> std::string {
    const reference::Wide first = reference::Read(results[0], 0).real();
    if (!IsFinite(first)) return IsNan(first) ? "gives NaN" : "gives infinity";
    return first == largest ? "saturates" : "gives another number";
  };
}

// The modes of result_accuracy. A plugin may refuse any that it has no way to meet.
void AddResultAccuracy(Rows& rows, OpKind op) {
  using Asked = std::pair<const char*, ir::ResultAccuracy>;
  for (const auto& [name, accuracy] :
       {Asked{"highest", {.mode = "HIGHEST"}}, Asked{"one_ulp", {.mode = "TOLERANCE", .ulps = 1}},
        Asked{"relative", {.mode = "TOLERANCE", .rtol = 0x1p-18}}}) {
    const ProblemMaker make = [op, attribute = accuracy.ToAttribute()](Inputs& inputs) -> Problems {
      const auto is_ordinary = [&](std::span<const Scalar> x) {
        return CornerOf(op, ElementType::kF32, x) == nullptr;
      };
      return {ElementwiseProblem(
          Operands(inputs, op, ElementType::kF32, is_ordinary), [&](const Values& x) {
            return x[0].builder->Emit(op, x, {{"result_accuracy", attribute}});
          })};
    };
    rows.push_back({CaseName(op) + "/result_accuracy/" + name,
                    "NUM-36",
                    {ElementType::kF32},
                    make,
                    op == OpKind::kExponential && accuracy.ulps > 0,
                    FeaturesOf(op)});
    rows.back().may_be_refused = true;
  }
}

// IEEE's totalOrder: -NaN, -infinity, ... -0, 0, ... infinity, NaN. Subnormals may be flushed
// first.
Problems InTotalOrder(ElementType type) {
  const std::vector<reference::Wide> values = {-NAN, -HUGE_VAL, -2, -0.0, 0, 0.5, 3, HUGE_VAL, NAN};
  Arrays operands(2, HostArray({type, {std::ssize(values) * std::ssize(values)}}));
  for (int64_t i = 0; i < operands[0].size(); ++i) {
    reference::Write(operands[0], i, values[i / values.size()]);
    reference::Write(operands[1], i, values[i % values.size()]);
  }
  return {ElementwiseProblem(operands, [](const Values& x) {
    return Values{Compare(x[0], "LT", x[1], /*total_order=*/true),
                  Compare(x[0], "EQ", x[1], /*total_order=*/true),
                  Compare(x[0], "GE", x[1], /*total_order=*/true)};
  })};
}

}  // namespace

void AddElementwiseRows(Rows& rows) {
  for (const ElementInfo& info : kAllElementTypes) {
    const ElementType type = info.type;
    for (const ir::OpInfo& op : ir::KnownOps()) {
      const bool is_of_chlo = op.name.starts_with("chlo.");
      if (ir::IsElementwise(op.kind) && op.kind != OpKind::kConvert && op.kind != OpKind::kSelect &&
          IsSpecified(op.kind, type) && !(is_of_chlo && IsNarrow(type))) {
        AddOp(rows, op.kind, type);
      }
    }
    for (const ElementInfo& to : kAllElementTypes) {
      if (to.type != type) AddConversion(rows, type, to.type);
    }
    AddShapes(rows, OpKind::kConvert, type,
              type == ElementType::kF32 ? ElementType::kI32 : ElementType::kF32, "NUM-5");
    if (IsFloat(type) && info.has.negative_zero) {
      rows.push_back({"compare/total_order",
                      "NUM-3",
                      {type},
                      [=](Inputs&) { return InTotalOrder(type); },
                      !IsNarrow(type)});
    }
    if (IsFloat(type) && IsNarrow(type)) AddOverflow(rows, type);
  }
  using enum OpKind;
  for (const OpKind op : {kCbrt, kCosine, kExp2, kExponential, kExponentialMinusOne, kLog, kLog2,
                          kLogPlusOne, kLogistic, kRsqrt, kSine, kSqrt, kTan, kTanh})
    AddResultAccuracy(rows, op);
}

}  // namespace assay::suite
