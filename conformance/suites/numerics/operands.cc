#include "assay/conformance/suites/numerics/operands.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "assay/conformance/reference/elementwise.h"
#include "assay/conformance/suites/numerics/terms.h"

namespace assay::suite {
namespace {

using ir::OpKind;
using reference::Ldexp;
using reference::Log;
using reference::Scalar;
using reference::Sqrt;
using reference::Wide;
using Rows = std::vector<std::vector<Scalar>>;

constexpr double kPi = std::numbers::pi;

// The magnitudes at which some function overflows, underflows, saturates or has a zero, or at which
// its usual algorithms change course.
std::vector<Wide> Edges(ElementType type) {
  std::vector<Wide> edges = {1, 0.5, 2, Sqrt(0.5), Sqrt(2.0), Sqrt(2.0) - 1, Log(2.0) / 2};
  const Wide largest = reference::LargestFinite(type);
  for (const Wide limit : {largest, reference::SmallestNormal(type), reference::Ulp(type, 0),
                           reference::Ulp(type, 1) / 2}) {
    const Wide log = Abs(Log(limit));
    edges.insert(edges.end(), {limit, 1 / limit, Sqrt(limit), log, log / 2, Sqrt(log)});
  }
  edges.push_back(Log(2 * largest));
  // Where exp2 leaves the range.
  for (const Wide limit : {2 * largest, reference::SmallestNormal(type), reference::Ulp(type, 0)})
    edges.emplace_back(std::abs(Ilogb(limit)));
  for (const Wide quarters : {1, 2, 3, 4, 6, 8, 200, 20'000})
    edges.push_back(quarters * reference::Pi() / 4);
  // The f32 and the f64 that are nearest to a multiple of pi / 2 (Muller, Elementary Functions).
  edges.insert(edges.end(), {Ldexp(16'367'173.0, 72), Ldexp(6'381'956'970'095'103.0, 797)});
  std::erase_if(edges, [&](Wide edge) { return edge > largest; });
  return edges;
}

// The nearest floats on each side, and then ever farther ones.
std::vector<Wide> Around(ElementType type, Wide edge) {
  std::vector<Wide> values = {edge};
  const Wide gap = reference::Ulp(type, edge) / 2;
  for (Wide steps = 1; steps * gap < edge / 4; steps = steps < 8 ? steps + 1 : steps * 3 + 1)
    values.insert(values.end(), {edge - steps * gap, edge + steps * gap});
  return values;
}

void AddEdges(OpKind op, ElementType type, Rows& rows) {
  for (const Wide edge : Edges(type)) {
    for (const Wide x : Around(type, edge)) {
      if (Info(op).operands == 1) {
        rows.insert(rows.end(), {{x}, {-x}});
      } else if (op != OpKind::kPower) {
        rows.insert(rows.end(), {{x, edge}, {-edge, x}});
      }
    }
    // Powers that just reach each end of the range.
    for (const Wide limit : {reference::LargestFinite(type), reference::SmallestNormal(type)}) {
      if (op != OpKind::kPower) break;
      const Wide base =
          reference::Round(type, edge == 1 ? 1 + reference::Ulp(type, 1) : edge).real();
      const Wide exponent = Log(limit) / Log(base);
      for (const Wide y : Around(type, Abs(exponent)))
        rows.push_back({base, CopySign(y, exponent)});
      rows.insert(rows.end(), {{-base, Floor(exponent)}, {-base, -Floor(-exponent)}});
    }
  }
}

// Complex logarithms, and what is made of them, change course on circles around 0 and -1.
void AddCircles(Rows& rows) {
  constexpr int kPoints = 64;
  for (const Wide square : {0.5, 2 - std::numbers::sqrt2, 1.0, std::numbers::sqrt2, 2.0}) {
    for (int i = 0; i < kPoints; ++i) {
      // Off the axes, where the branch cuts are.
      const Scalar point = reference::Polar(Sqrt(square) * (i % 2 == 0 ? 1.001 : 0.999),
                                            kPi * (2 * i + 1) / kPoints);
      rows.insert(rows.end(), {{point}, {point - Wide{1}}});
    }
  }
  // The periodic functions have their zeros and poles here.
  for (const Scalar centre : {Scalar(kPi / 2), Scalar(kPi), Scalar(0, kPi / 2), Scalar(0, kPi)}) {
    for (int i = 0; i < kPoints; ++i)
      rows.push_back({centre + reference::Polar(Ldexp(Wide{1}, -2 - i / 8), i + 0.5)});
  }
}

// Zero, where exponentials saturate, and where the square of the modulus leaves the range.
std::vector<Scalar> ComplexExtremes(ElementType type) {
  const Wide large = 4 * Sqrt(reference::LargestFinite(type));
  const Wide small = Sqrt(reference::Ulp(type, 0)) / 4;
  const Wide far = Log(reference::LargestFinite(type)) * 0.5625;  // 50, for f32.
  return {0, {far, 0.25}, {-far, 0.25}, {0.25, far}, {large, large / 4}, {small, -small / 4}};
}

// Nothing says what a complex function gives where it overflows, or has no value.
bool Overflows(OpKind op, ElementType type, std::span<const Scalar> operands) {
  if (IsExact(op, type)) return false;
  const Wide size = Abs(reference::ApplyElementwise({.kind = op}, operands, type, type).value);
  return !(size < reference::LargestFinite(type));
}

// It passes close by the zero of digamma, which is polygamma's order 0.
Rows SeriesGrid(OpKind op) {
  Rows rows;
  for (int order = op == OpKind::kZeta ? 2 : 0; order <= 6; ++order) {
    for (const Wide x : {0.25, 0.5, 1.0, 1.46, 1.4616, 2.0, 3.0, 7.5, 20.0})
      rows.push_back({Scalar(order), x});
  }
  return rows;
}

// These are series in their first operand's steps, and are defined only for some of those.
bool IsSeries(OpKind op) { return op == OpKind::kZeta || op == OpKind::kPolygamma; }

// Digamma has a zero between each two negative integers, where its reflection formula cancels. Only
// a wider type keeps its relative accuracy there, and f64 has none.
bool IsPositiveOnly(OpKind op, ElementType type) {
  return op == OpKind::kDigamma && type == ElementType::kF64;
}

std::vector<Scalar> ValuesOf(const HostArray& array) {
  std::vector<Scalar> values;
  values.reserve(array.size());
  for (int64_t i = 0; i < array.size(); ++i) values.push_back(reference::Read(array, i));
  return values;
}

// Products that lie on a tie, with a term that only a single rounding lets decide it.
void AddFusedTies(ElementType type, Rows& rows) {
  const Wide epsilon = reference::Ulp(type, 1);
  for (const Wide factor : {1 + epsilon, 1 + 3 * epsilon}) {
    for (const Wide term : {reference::SmallestNormal(type), epsilon * epsilon / 64})
      rows.insert(rows.end(), {{factor, 1.5, term}, {factor, 1.5, -term}});
    rows.push_back({factor, factor, -reference::Round(type, factor * factor).real()});
  }
  rows.push_back({reference::LargestFinite(type), 2, -reference::LargestFinite(type)});
}

// Each value of a narrow type, each point halfway between two, and their neighbours in `from`.
std::vector<Wide> AroundEveryTie(ElementType from, ElementType to) {
  std::vector<Wide> values;
  for (const Scalar each : ValuesOf(EveryValue(to))) {
    const Wide value = each.real();
    if (!IsFinite(value)) continue;
    const Wide gap = CopySign(IsFloat(to) ? reference::Ulp(to, value) : 1, value);
    for (const Wide point : {value, value + gap / 2, value + gap}) {
      const Wide step = IsInexact(from) ? reference::Ulp(from, point) : 1;
      values.insert(values.end(), {point, point - step, point + step});
    }
  }
  return values;
}

}  // namespace

Arrays HardOperands(OpKind op, ElementType type) {
  const int count = Info(op).operands;
  const bool is_exhaustive = IsNarrow(type) && count * BitWidth(type) <= 16;
  std::vector<Scalar> specials = is_exhaustive ? ValuesOf(EveryValue(type)) : SpecialValues(type);
  if (count > 2 && !is_exhaustive) specials.resize(std::min<size_t>(specials.size(), 14));
  // The phase of these would be no more than the rounding of a huge number.
  if (IsComplex(type) && op != OpKind::kPower && op != OpKind::kExp2)
    std::ranges::copy(ComplexExtremes(type), std::back_inserter(specials));
  Rows rows = {{}};
  for (int k = 0; k < count; ++k) {
    Rows longer;
    for (const Scalar special : specials) {
      for (const std::vector<Scalar>& row : rows) longer.emplace_back(row).push_back(special);
    }
    rows = std::move(longer);
  }
  if (IsComplex(type))
    std::erase_if(rows, [&](const auto& row) { return Overflows(op, type, row); });
  if (IsSeries(op)) rows = SeriesGrid(op);
  if (op == OpKind::kFma) AddFusedTies(type, rows);
  if (IsFloat(type) && !IsNarrow(type) && !IsExact(op, type) && !IsSeries(op))
    AddEdges(op, type, rows);
  if (IsComplex(type) && !IsExact(op, type) && count == 1) AddCircles(rows);
  if (IsPositiveOnly(op, type))
    std::erase_if(rows, [](const auto& row) { return row[0].real() < 0; });

  Arrays operands(count, HostArray({type, {std::ssize(rows)}}));
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    for (int k = 0; k < count; ++k) reference::Write(operands[k], i, rows[i][k]);
  }
  return operands;
}

HostArray AroundTies(ElementType from, ElementType to) {
  if ((IsNarrow(from) || IsNarrow(to)) && BitWidth(from) <= 16) return EveryValue(from);
  std::vector<Wide> values = {3.14};  // Truncation gets this one wrong.
  if (IsNarrow(to)) {
    values = AroundEveryTie(from, to);
  } else if (IsInexact(to)) {
    const Wide largest = reference::LargestFinite(to);
    std::vector<Wide> ties = {largest + reference::Ulp(to, largest) / 2};
    for (const Wide size : {1.0, 0x1p14, 0x1p30, 0x1p62})
      ties.insert(ties.end(),
                  {size + reference::Ulp(to, size) / 2, size + 3 * reference::Ulp(to, size) / 2});
    for (const Wide tie : ties) {
      const Wide step = IsInexact(from) ? reference::Ulp(from, tie) : 1;
      values.insert(values.end(), {tie, tie - step, tie + step, -tie - step});
    }
  }
  HostArray array({from, {std::ssize(values)}});
  for (int64_t i = 0; i < array.size(); ++i) reference::Write(array, i, values[i]);
  return array;
}

Arrays RandomOperands(Inputs& inputs, OpKind op, const ArrayType& type) {
  if (IsSeries(op))
    return {inputs.Integers(type, op == OpKind::kZeta ? 2 : 0, 6), inputs.Uniform(type, 0.25, 20)};
  Arrays operands;
  while (std::ssize(operands) < Info(op).operands) operands.push_back(inputs.Mixed(type));
  for (int64_t i = 0; IsPositiveOnly(op, type.element) && i < type.size(); ++i)
    reference::Write(operands[0], i, Abs(reference::Read(operands[0], i)));
  return operands;
}

Arrays EasyOperands(Inputs& inputs, OpKind op, const ArrayType& type) {
  const bool below_one = op == OpKind::kAcos || op == OpKind::kAsin || op == OpKind::kAtanh;
  Arrays operands;
  while (std::ssize(operands) < Info(op).operands) {
    if (!IsInexact(type.element)) {
      const bool is_divisor = IsIntegerDivision(op, type.element) && !operands.empty();
      operands.push_back(inputs.Integers(type, is_divisor ? 1 : 0, 6));
    } else if (IsExact(op, type.element)) {
      operands.push_back(inputs.Uniform(type, -50, 50));
    } else {
      operands.push_back(below_one ? inputs.Uniform(type, 0.5, 0.8)
                                   : inputs.Uniform(type, 1.7, 2.9));
    }
  }
  return operands;
}

}  // namespace assay::suite
