// The constraints on ops with quantized types. The ordinary rule checks the shapes, on the floats
// or the integers that the op works on, and the rest is checked here.
#include <algorithm>

#include "assay/core/ir/rules/type_rules.h"

namespace assay::ir {
namespace {

bool IsPerAxis(const Type& type) { return type.is_quantized() && type.quantization->axis; }

void CheckQuantizedProduct(const Op& op, const Type& lhs, const Type& rhs, const Type& result) {
  Require(rhs.is_quantized() && lhs.is_quantized() == result.is_quantized(),
          "the right operand must be quantized, and the left one just when the result is");
  Require(lhs.Expressed().element == rhs.Expressed().element &&
              rhs.Expressed().element == result.Expressed().element,
          "the operands and the result must express one type");
  Require(!lhs.is_quantized() || lhs.array.element == rhs.array.element,
          "the operands must be stored as one type");
  Require(!IsPerAxis(lhs), "the left operand must have one scale");
  Require(IsPerAxis(rhs) || !IsPerAxis(result),
          "the result must have one scale if the right operand has");
  const Quantization& weights = *rhs.quantization;
  if (op.kind == OpKind::kDotGeneral) {
    Require(std::ranges::all_of(weights.zero_points, [](int64_t zero) { return zero == 0; }),
            "the right operand's zero points must be 0");
    Require(!Contains(DotAxes::Of(op).rhs_contracting, weights.axis.value_or(-1)),
            "the right operand cannot be quantized along a contracting dimension");
    return;
  }
  const ConvolutionLayout layout = ConvolutionLayout::Of(op.attributes.Fields("dimension_numbers"));
  Require((!IsPerAxis(rhs) || weights.axis == layout.kernel.batch) &&
              (!IsPerAxis(result) || result.quantization->axis == layout.output.feature),
          "only the output features may have their own scales");
}

// All that are not conditions or shapes.
void CheckOneBaseline(const Op& op, const Types& types) {
  const Quantization& first = *std::ranges::find_if(types, &Type::is_quantized)->quantization;
  for (const Type& type : types) {
    Require(!IsInexact(type.array.element), "{} must be quantized too", type.ToString());
    if (!type.is_quantized()) continue;
    Quantization own = *type.quantization;
    if (op.kind == OpKind::kAdd && (!own.axis || !first.axis)) own.axis = first.axis;
    Require(own.HasBaselineOf(first), "{} and {} may differ only in scales and zero points",
            first.ToString(), own.ToString());
  }
}

void CheckDequantizing(const Op& op, Types operands, const Types& results) {
  switch (op.kind) {
    case OpKind::kConvert:
      Unimplemented(
          "it is not defined for quantized types: use uniform_quantize or "
          "uniform_dequantize");
    case OpKind::kUniformDequantize:
      return Require(!results[0].is_quantized(), "the result must be of floats");
    case OpKind::kUniformQuantize:
      return Require(results[0].is_quantized(), "the result must be quantized");
    case OpKind::kConvolution:
    case OpKind::kDotGeneral:
    case OpKind::kDynamicConv:
      return CheckQuantizedProduct(op, operands[0], operands[1], results[0]);
    default:
      operands.insert(operands.end(), results.begin(), results.end());
      return CheckOneBaseline(op, operands);
  }
}

// The quantization that follows the operand's scales to where the op puts them.
Quantization MovedAlongAxis(const Op& op, const Type& operand, const Dims& dims) {
  Quantization moved = *operand.quantization;
  const int64_t axis = moved.axis.value_or(0);
  if (op.kind == OpKind::kTranspose) {
    const Dims permutation = op.attributes.Integers("permutation");
    moved.axis = std::ranges::find(permutation, axis) - permutation.begin();
    return moved;
  }
  if (op.kind != OpKind::kBroadcastInDim && op.kind != OpKind::kDynamicBroadcastInDim)
    Invalid("it takes only tensors that have one scale");
  const int64_t target = op.attributes.Integers("broadcast_dimensions")[axis];
  moved.axis = target;
  if (moved.scales.size() == 1) {
    moved.scales.resize(dims[target], double{moved.scales[0]});
    moved.zero_points.resize(dims[target], int64_t{moved.zero_points[0]});
  }
  return moved;
}

void CheckMovedAlongAxis(const Op& op, const Type& operand, const Type& result) {
  Require(IsPerAxis(result), "the result must be quantized along a dimension too");
  Quantization expected = *operand.quantization;
  if (op.kind == OpKind::kReshape || op.kind == OpKind::kDynamicReshape) {
    const auto outer = [](const Type& type) {
      return Product(std::span(type.array.dims).first(type.quantization->axis.value_or(0)));
    };
    Require(outer(operand) == outer(result), "the quantized dimension must stay whole");
    expected.axis = result.quantization->axis;
  } else {
    expected = MovedAlongAxis(op, operand, result.array.dims);
  }
  Require(expected == *result.quantization, "the result must be of {}", expected.ToString());
}

bool AreQuantizedAlike(const Type& a, const Type& b) {
  return a.is_quantized() == b.is_quantized() &&
         (!a.is_quantized() || *a.quantization == *b.quantization);
}

// The specification lets a region work in other types, which would take a conversion each way.
void CheckRegions(const Op& op, const Function& function, const Types& operands,
                  const Types& results) {
  const auto require_alike = [](const Types& types) {
    if (!std::ranges::all_of(types, [&](const Type& t) { return AreQuantizedAlike(t, types[0]); }))
      Unimplemented("a region must work in its operands' quantized types, unlike {}",
                    ToString(types));
  };
  const Types parameters = function.TypesOf(op.regions.back().parameters);
  const Types returned = function.TypesOf(op.regions.back().results);
  if (op.kind == OpKind::kMap) {
    for (size_t i = 0; i < operands.size(); ++i) require_alike({operands[i], parameters[i]});
    return require_alike({results[0], returned[0]});
  }
  if (op.kind == OpKind::kSelectAndScatter) {
    require_alike(operands);
    require_alike({operands[0], function.types[op.regions[0].parameters[0]],
                   function.types[op.regions[0].parameters[1]]});
  }
  for (size_t i = 0, count = results.size(); i < count; ++i) {
    if (op.kind == OpKind::kSort) {
      require_alike({operands[i], results[i], parameters[2 * i], parameters[2 * i + 1]});
    } else {
      // The initial values, or the updates, are the last operands.
      require_alike({operands[i], operands[operands.size() - count + i], results[i], parameters[i],
                     parameters[count + i], returned[i]});
    }
  }
}

void CheckMoving(const Op& op, const Function& function, const Types& operands,
                 const Types& results) {
  using enum OpKind;
  if (op.kind == kBitcastConvert || op.kind == kConstant || op.kind == kGetDimensionSize) return;
  if (IsPerAxis(operands[0])) return CheckMovedAlongAxis(op, operands[0], results[0]);
  if (!op.regions.empty()) return CheckRegions(op, function, operands, results);
  Require(AreQuantizedAlike(operands[0], results[0]), "the result must keep the operand's scale");
  const size_t data = op.kind == kConcatenate ? operands.size()
                      : op.kind == kPad || op.kind == kDynamicPad || op.kind == kDynamicUpdateSlice
                          ? 2
                          : 1;
  for (size_t i = 1; i < operands.size(); ++i) {
    Require(AreQuantizedAlike(operands[i], i < data ? operands[0] : Type()),
            "operand {} cannot be a {}", i, operands[i].ToString());
  }
}

}  // namespace

Types InferQuantizedResultTypes(const Op& op, const Function& function, const Types& declared) {
  const bool dequantizes = Dequantizes(op.kind);
  const auto view = [&](const Type& type) {
    return !type.is_quantized() ? type : dequantizes ? type.Expressed() : type.array;
  };
  Types results = InferResultTypesAs(op, function, declared, view);
  for (size_t i = 0; i < std::min(results.size(), declared.size()); ++i) {
    if (!declared[i].is_quantized()) continue;
    // A constant's integers may be of either sign.
    const ElementType own = view(declared[i]).array.element;
    const ElementType given = results[i].array.element;
    Require(own == given || (op.kind == OpKind::kConstant && IsInteger(given) &&
                             BitWidth(given) == BitWidth(own)),
            "result {} must be quantized from {}", i, Info(given).mlir_name);
    results[i] = Type::Quantized(results[i].array.dims, *declared[i].quantization);
  }
  const Types operands = function.TypesOf(op.operands);
  if (std::ranges::none_of(operands, &Type::is_quantized) &&
      std::ranges::none_of(results, &Type::is_quantized))
    return results;
  if (dequantizes) {
    CheckDequantizing(op, operands, results);
  } else {
    CheckMoving(op, function, operands, results);
  }
  return results;
}

}  // namespace assay::ir
