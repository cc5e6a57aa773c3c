// Products as vendors run them: of narrow operands, with block scales, by a named algorithm, and
// below the highest precision. docs/narrow-types.md derives the bounds.
#include <array>
#include <cmath>

#include "assay/conformance/suites/numerics/cases/table.h"
#include "assay/conformance/suites/numerics/product_probe.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/build_ops.h"
#include "assay/core/ir/precision_attributes.h"

namespace assay::suite {
namespace {

using enum ElementType;
using ir::Attribute;
using ir::OpKind;
using ir::Precision;
using ir::Value;
using ir::Values;

// Matrix units keep as few as this many fraction bits of a sum of products of narrow floats.
constexpr int kNarrowSumBits = 13;

double LastPlace(int fraction_bits) { return std::ldexp(1.0, -fraction_bits); }

// Of a product whose two factors are each cut to so many fraction bits.
double CutTo(int fraction_bits) { return std::pow(1 + LastPlace(fraction_bits), 2) - 1; }

ir::Attributes WithPrecision(const char* level) {
  const Attribute each = Attribute::Enum("precision", level);
  return {{"precision_config", Attribute::List({each, each})}};
}

// A way to multiply matrices, and what it may lose.
struct Method {
  ir::RegionBody Body() const {
    return [*this](const Values& x) {
      ir::Attributes all = attributes;
      all.Set("dot_dimension_numbers", ir::DotAxes{{}, {}, {1}, {0}}.ToAttribute());
      return x[0].builder->Emit(OpKind::kDotGeneral, x, all, {ArrayType{result, {}}});
    };
  }

  // Each product may be rounded too, before it is added.
  ProductError ErrorOver(int64_t depth) const {
    return {factors, LastPlace(sum_bits), (depth + 1) * products};
  }

  ElementType operand;
  ElementType result;
  ir::Attributes attributes;
  double factors = 0;
  int sum_bits = 23;
  int64_t products = 1;  // For each term.
};

// Short sums keep the bound near the factors' share. The second shape is of whole tiles.
Problems OnInexactData(Inputs& inputs, const Method& method) {
  Problems problems;
  for (const auto& [rows, depth, columns] : {std::array<int64_t, 3>{33, 3, 31}, {128, 32, 128}}) {
    const double least = Info(method.operand).has.sign ? -2 : 0.25;
    problems.push_back(
        ProductProblem({inputs.Uniform({method.operand, {rows, depth}}, least, 2),
                        inputs.Uniform({method.operand, {depth, columns}}, least, 2)},
                       method.Body(), method.ErrorOver(depth)));
  }
  return problems;
}

ProblemRow MeasuredRow(const std::string& name, const char* requirement, const Method& method) {
  const ProductProbe probe(method.operand, method.result);
  const ProblemMaker make = [=](Inputs& inputs) {
    Problems problems = OnInexactData(inputs, method);
    problems.insert(problems.begin(), ProductProblem(probe.Operands(), method.Body(),
                                                     method.ErrorOver(ProductProbe::kTerms)));
    return problems;
  };
  ProblemRow row{"measured/" + name, requirement, {method.operand}, make, /*quick=*/false};
  row.measure = [probe](const Arrays& results) { return probe.Describe(results[0]); };
  return row;
}

// DEFAULT may be one pass in bf16. HIGH may be TF32, or three passes in bf16, which is better.
void AddLevels(std::vector<ProblemRow>& rows) {
  using Level = std::tuple<const char*, const char*, double>;
  for (const auto& [name, level, factors] : {Level{"default", "DEFAULT", CutTo(7)},
                                             {"high", "HIGH", CutTo(10)},
                                             {"highest", "HIGHEST", 0}}) {
    const Method method{kF32, kF32, WithPrecision(level), factors};
    rows.push_back(MeasuredRow(fmt::format("dot_general/{}", name), "NUM-9", method));
    rows.back().quick = factors > 0;
    if (factors == 0) continue;
    const ProblemMaker convolve = [method](Inputs& inputs) -> Problems {
      ir::Attributes attributes = method.attributes;
      const ir::ConvolutionLayout layout = {{0, 3, {1, 2}}, {3, 2, {0, 1}}, {0, 3, {1, 2}}};
      attributes.Set("dimension_numbers", layout.ToAttribute());
      attributes.Set("feature_group_count", Attribute::Integer(1));
      attributes.Set("batch_group_count", Attribute::Integer(1));
      return {ProductProblem(
          {inputs.Uniform({kF32, {2, 17, 17, 8}}, -2, 2),
           inputs.Uniform({kF32, {2, 1, 8, 32}}, -2, 2)},
          [&](const Values& x) { return x[0].builder->Emit(OpKind::kConvolution, x, attributes); },
          method.ErrorOver(16))};
    };
    rows.push_back(
        {fmt::format("convolution/{}", name), "NUM-9", {kF32}, convolve, /*quick=*/false});
  }
  rows.push_back(MeasuredRow("dot_general/default", "NUM-9", {kBF16, kF32}));
  rows.push_back(MeasuredRow("dot_general/default", "NUM-9", {kF16, kF32, {}, CutTo(7)}));
  for (const ElementType type : {kF8E4M3FN, kF8E5M2})
    rows.push_back(
        MeasuredRow("dot_general/default", "NUM-9", {type, kF32, {}, 0, kNarrowSumBits}));
}

// The sums are exact in 14 bits, and not in the 11 of f16.
void AddNarrowOperands(std::vector<ProblemRow>& rows, ElementType type) {
  const Method method{type, IsFloat(type) ? kF32 : kI32, WithPrecision("HIGHEST"), 0,
                      kNarrowSumBits};
  const ProblemMaker make = [=](Inputs& inputs) {
    Problems problems = IsFloat(type) ? OnInexactData(inputs, method) : Problems();
    for (const auto& [height, depth, width] : {std::array<int64_t, 3>{17, 251, 9}, {32, 256, 32}}) {
      const auto draw = [&](const Dims& dims) {
        return IsFloat(type) ? inputs.Integers({type, dims}, 1, 7) : inputs.AnyBits({type, dims});
      };
      problems.push_back(
          WholeNumberProblem({draw({height, depth}), draw({depth, width})}, method.Body()));
    }
    return problems;
  };
  rows.push_back({"dot_general/wider_result", "NUM-9", {type}, make});
}

struct NamedAlgorithm {
  const char* name;
  ElementType operand;  // As JAX stores the operands for it.
  ir::DotAlgorithm algorithm;
};

// An algorithm with several products leaves out those of the last parts, and what no part holds.
double FactorsShare(const NamedAlgorithm& named) {
  const int bits = named.algorithm.lhs.fraction_bits;
  switch (named.algorithm.products) {
    case 1:
      return bits < Info(named.operand).fraction_bits ? CutTo(bits) : 0;
    case 3:
      return 3 * LastPlace(2 * bits);
    case 6:
      return 3 * LastPlace(3 * bits);
    default:
      return 0;
  }
}

void AddAlgorithms(std::vector<ProblemRow>& rows) {
  const Precision f8 = Precision::Of(kF8E4M3FN);
  const Precision f16 = Precision::Of(kF16);
  const Precision bf16 = Precision::Of(kBF16);
  const Precision tf32 = Precision::Tf32();
  const Precision f32 = Precision::Of(kF32);
  const Precision f64 = Precision::Of(kF64);
  const std::vector<NamedAlgorithm> algorithms = {
      {"f8_f8_f32", kF8E4M3FN, {f8, f8, f32}},
      {"f8_f8_f32_fast", kF8E4M3FN, {f8, f8, f32, 1, /*is_imprecise=*/true}},
      {"f16_f16_f16", kF16, {f16, f16, f16}},
      {"f16_f16_f32", kF16, {f16, f16, f32}},
      {"bf16_bf16_bf16", kBF16, {bf16, bf16, bf16}},
      {"bf16_bf16_f32", kBF16, {bf16, bf16, f32}},
      {"bf16_bf16_f32", kF32, {bf16, bf16, f32}},
      {"bf16_bf16_f32_x3", kF32, {bf16, bf16, f32, 3}},
      {"bf16_bf16_f32_x6", kF32, {bf16, bf16, f32, 6}},
      {"bf16_bf16_f32_x9", kF32, {bf16, bf16, f32, 9}},
      {"tf32_tf32_f32", kF32, {tf32, tf32, f32}},
      {"tf32_tf32_f32_x3", kF32, {tf32, tf32, f32, 3}},
      {"f32_f32_f32", kF32, {f32, f32, f32}},
      {"f64_f64_f64", kF64, {f64, f64, f64}}};
  for (const NamedAlgorithm& named : algorithms) {
    const Precision sums = named.algorithm.accumulation;
    const Method method{named.operand,
                        sums.type,
                        {{"algorithm", named.algorithm.ToAttribute()}},
                        FactorsShare(named),
                        IsNarrow(named.operand) ? kNarrowSumBits : sums.fraction_bits,
                        named.algorithm.products};
    rows.push_back(MeasuredRow(fmt::format("algorithm/{}", named.name), "NUM-34", method));
    rows.back().quick = named.algorithm.lhs == bf16 && named.algorithm.products == 3;
    rows.back().may_be_refused = true;
  }
}

struct BlockFormat {
  const char* name;
  ElementType element;
  ElementType scale;
  int64_t block;
  bool has_zero_points = false;
};

// Both operands have their depth last, as the devices that have these formats want.
Arrays BlockScaledOperands(Inputs& inputs, const BlockFormat& format, int64_t depth) {
  Arrays operands;
  const std::array<int64_t, 2> heights = {128, 16};
  for (const int64_t height : heights) {
    const ArrayType type{format.element, {height, depth}};
    operands.push_back(IsFloat(format.element) ? inputs.Uniform(type, -6, 6)
                                               : inputs.AnyBits(type));
  }
  for (const int64_t height : heights)
    operands.push_back(inputs.Uniform({format.scale, {height, depth / format.block}}, 0.1, 8));
  if (format.has_zero_points)
    operands.push_back(inputs.AnyBits({format.element, {heights[1], depth / format.block}}));
  return operands;
}

// By the attribute of StableHLO 1.26, or by the ordinary ops that compilers find the pattern in.
Value BlockScaledProduct(const Values& x, bool is_spelled_out) {
  ir::Attributes attributes = {
      {"dot_dimension_numbers", ir::DotAxes{{}, {}, {1}, {1}}.ToAttribute()}};
  Values operands = x;
  if (is_spelled_out) {
    operands.clear();
    for (const size_t side : {0, 1}) {
      const Dims blocks = x[side + 2].dims();
      const Dims split = {blocks[0], blocks[1], x[side].dims()[1] / blocks[1]};
      const Value scales = Broadcast(Convert(x[side + 2], kBF16), split, {0, 1});
      operands.push_back(Convert(x[side], kBF16) * Reshape(scales, x[side].dims()));
    }
  } else {
    const std::optional<int64_t> zero_points = x.size() > 4 ? std::optional(4) : std::nullopt;
    attributes.Set("block_scaling_config",
                   ir::BlockScaling::ToAttribute({{2}}, {{3, zero_points}}));
  }
  return x[0].builder->Emit(OpKind::kDotGeneral, operands, attributes, {ArrayType{kF32, {}}})[0];
}

void AddBlockScales(std::vector<ProblemRow>& rows, const BlockFormat& format, bool is_spelled_out) {
  const ProblemMaker make = [=](Inputs& inputs) -> Problems {
    const int64_t depth = 4 * format.block;
    // A narrow float times its scale is exact in bf16. An integer times an f32 is not.
    const ProductError error = IsFloat(format.element)
                                   ? ProductError{0, LastPlace(kNarrowSumBits), depth + 1}
                                   : ProductError{CutTo(7), LastPlace(23), depth + 3};
    return {ProductProblem(
        BlockScaledOperands(inputs, format, depth),
        [&](const Values& x) { return Values{BlockScaledProduct(x, is_spelled_out)}; }, error)};
  };
  ProblemRow row{fmt::format("dot_general/{}/{}", is_spelled_out ? "dequantized" : "block_scales",
                             format.name),
                 is_spelled_out ? "NUM-9" : "NUM-35",
                 {format.element},
                 make,
                 !is_spelled_out && IsFloat(format.element),
                 FeaturesOf(format.scale)};
  rows.push_back(std::move(row));
}

}  // namespace

void AddPrecisionRows(std::vector<ProblemRow>& rows) {
  AddLevels(rows);
  AddAlgorithms(rows);
  for (const ElementInfo& info : kAllElementTypes) {
    if (IsNarrow(info.type)) AddNarrowOperands(rows, info.type);
  }
  for (const BlockFormat& format : {BlockFormat{"mx", kF8E4M3FN, kF8E8M0FNU, 32},
                                    {"mx", kF8E5M2, kF8E8M0FNU, 32},
                                    {"mx", kF6E2M3FN, kF8E8M0FNU, 32},
                                    {"mx", kF6E3M2FN, kF8E8M0FNU, 32},
                                    {"mx", kF4E2M1FN, kF8E8M0FNU, 32},
                                    {"nv", kF4E2M1FN, kF8E4M3FN, 16},
                                    {"groups", kI4, kF32, 32},
                                    {"zero_points", kU4, kF32, 32, /*has_zero_points=*/true}}) {
    AddBlockScales(rows, format, /*is_spelled_out=*/false);
    if (IsFloat(format.element)) AddBlockScales(rows, format, /*is_spelled_out=*/true);
  }
}

}  // namespace assay::suite
