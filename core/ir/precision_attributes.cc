#include "assay/core/ir/precision_attributes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "assay/core/base/fail.h"
#include "assay/core/ir/text/attribute_reader.h"

namespace assay::ir {
namespace {

constexpr std::array<const char*, 2> kSideNames = {"lhs", "rhs"};

Precision PrecisionIn(const Attributes& fields, std::string_view name) {
  const Attribute* const type = fields.Find(name);
  if (type != nullptr && type->text == "tf32") return Precision::Tf32();
  const ElementInfo* const info = type != nullptr ? FindElement(type->text) : nullptr;
  if (info == nullptr || !IsFloat(info->type)) Invalid("{} must be a float type or tf32", name);
  return Precision::Of(info->type);
}

Attribute TypeAttribute(Precision precision) {
  return Attribute::Raw(
      std::string(precision == Precision::Tf32() ? "tf32" : Info(precision.type).mlir_name));
}

}  // namespace

std::optional<DotAlgorithm> DotAlgorithm::Of(const Op& op) {
  if (!op.attributes.Has("algorithm")) return std::nullopt;
  const Attributes& fields = op.attributes.Fields("algorithm");
  for (const char* const count :
       {"lhs_component_count", "rhs_component_count", "num_primitive_operations"}) {
    if (fields.Integer(count) < 1) Invalid("{} must be positive", count);
  }
  return DotAlgorithm{
      PrecisionIn(fields, "lhs_precision_type"), PrecisionIn(fields, "rhs_precision_type"),
      PrecisionIn(fields, "accumulation_type"), fields.Integer("num_primitive_operations"),
      fields.Bool("allow_imprecise_accumulation")};
}

// StableHLO's verifier wants one component, however many products there are.
Attribute DotAlgorithm::ToAttribute() const {
  return Attribute::Struct("stablehlo.dot_algorithm",
                           {{"lhs_precision_type", TypeAttribute(lhs)},
                            {"rhs_precision_type", TypeAttribute(rhs)},
                            {"accumulation_type", TypeAttribute(accumulation)},
                            {"lhs_component_count", Attribute::Integer(1)},
                            {"rhs_component_count", Attribute::Integer(1)},
                            {"num_primitive_operations", Attribute::Integer(products)},
                            {"allow_imprecise_accumulation", Attribute::Bool(is_imprecise)}});
}

std::optional<BlockScaling> BlockScaling::Of(const Op& op, size_t side) {
  if (!op.attributes.Has("block_scaling_config")) return std::nullopt;
  const Attributes& sides = op.attributes.Fields("block_scaling_config");
  if (!sides.Has(kSideNames.at(side))) return std::nullopt;
  const Attributes& fields = sides.Fields(kSideNames.at(side));
  for (const char* const spacing : {"strides", "steps"}) {
    if (!std::ranges::all_of(fields.Integers(spacing, Dims()), [](int64_t n) { return n == 1; }))
      Unimplemented("block scales with {} are not supported", spacing);
  }
  return BlockScaling{fields.Integer("scale_idx"), fields.Has("zero_idx")
                                                       ? std::optional(fields.Integer("zero_idx"))
                                                       : std::nullopt};
}

Attribute BlockScaling::ToAttribute(const std::optional<BlockScaling>& lhs,
                                    const std::optional<BlockScaling>& rhs) {
  Attributes sides;
  for (const auto& [name, scaling] : {std::pair(kSideNames[0], lhs), {kSideNames[1], rhs}}) {
    if (!scaling) continue;
    Attributes fields = {{"scale_idx", Attribute::Integer(scaling->scales)}};
    if (scaling->zero_points) fields.Set("zero_idx", Attribute::Integer(*scaling->zero_points));
    sides.Set(name, Attribute::Struct("", std::move(fields)));
  }
  return Attribute::Struct("stablehlo.block_scaling_config", std::move(sides));
}

std::optional<ResultAccuracy> ResultAccuracy::Of(const Op& op) {
  if (!op.attributes.Has("result_accuracy")) return std::nullopt;
  const Attributes& fields = op.attributes.Fields("result_accuracy");
  ResultAccuracy accuracy{std::string(fields.Text("mode")), fields.Float("atol", 0),
                          fields.Float("rtol", 0), fields.Integer("ulps", 0)};
  if (!(accuracy.atol >= 0) || !(accuracy.rtol >= 0) || accuracy.ulps < 0)
    Invalid("the tolerances of result_accuracy cannot be negative");
  return accuracy;
}

Attribute ResultAccuracy::ToAttribute() const {
  return Attribute::Struct("stablehlo.result_accuracy",
                           {{"atol", Attribute::Float(atol, "f64")},
                            {"rtol", Attribute::Float(rtol, "f64")},
                            {"ulps", Attribute::Integer(ulps)},
                            {"mode", Attribute::Enum(std::string(kAccuracyModeTag), mode)}});
}

double ResultAccuracy::RelativeIn(ElementType type) const {
  return std::max(rtol, std::ldexp(static_cast<double>(ulps), -Info(type).fraction_bits));
}

}  // namespace assay::ir
