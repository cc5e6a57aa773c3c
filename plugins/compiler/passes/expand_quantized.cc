// Quantized ops as the specification defines them: dequantize, compute in floats, and quantize.
#include <algorithm>

#include "assay/core/base/elements.h"
#include "assay/plugins/compiler/passes/expansions.h"

namespace assay::compiler {
namespace {

using ir::Op;
using ir::OpKind;
using ir::Quantization;

// The scales or the zero points, at each element of an array.
template <typename Number>
Value AtEachElement(const std::vector<Number>& values, const Quantization& quantization,
                    Value like) {
  if (!quantization.axis) return Like(like, static_cast<double>(values[0]));
  const ElementType type = like.element();
  HostArray list({type, {std::ssize(values)}});
  for (int64_t i = 0; i < list.size(); ++i) {
    SetPartBits(list, i,
                IsFloat(type) ? EncodeFloat(type, static_cast<double>(values[i]))
                              : static_cast<int64_t>(values[i]));
  }
  return Broadcast(ir::Constant(*like.builder, std::move(list)), like.dims(), {*quantization.axis});
}

Value Dequantize(Value stored, const Quantization& quantization) {
  const Value wide =
      Convert(stored, BitWidth(quantization.storage) < 32 ? ElementType::kI32 : ElementType::kI64);
  const Value steps = Convert(wide - AtEachElement(quantization.zero_points, quantization, wide),
                              quantization.expressed);
  return steps * AtEachElement(quantization.scales, quantization, steps);
}

Value Quantize(Value x, const Quantization& quantization) {
  const Value steps = x / AtEachElement(quantization.scales, quantization, x) +
                      AtEachElement(quantization.zero_points, quantization, x);
  // The limits may not be floats of the type, so it is the integers that are clamped. The
  // conversion saturates.
  const Value whole = Convert(Apply(OpKind::kRoundNearestEven, steps), quantization.storage);
  return Apply(OpKind::kClamp, {Like(whole, static_cast<double>(quantization.least)), whole,
                                Like(whole, static_cast<double>(quantization.most))});
}

ir::Type Stored(ir::Type type) {
  for (ir::Type& element : type.elements) element = Stored(element);
  return type.is_quantized() ? type.array : type;
}

class QuantizedExpander {
 public:
  explicit QuantizedExpander(ir::Types types) : declared_(std::move(types)) {
    std::ranges::transform(declared_, std::back_inserter(builder_.function().types), Stored);
  }

  void Expand(ir::Region& region) {
    std::vector<Op> ops;
    for (Op& op : region.ops) {
      for (ir::Region& inner : op.regions) Expand(inner);
      const auto is_quantized = [&](ir::ValueId id) { return declared_[id].is_quantized(); };
      const bool makes_quantized = std::ranges::any_of(op.results, is_quantized);
      builder_.set_location(op.location);
      if (op.kind == OpKind::kConstant && makes_quantized) {
        Define(op.results[0], builder_.Emit(op.kind, {}, op.attributes)[0]);
      } else if (Dequantizes(op.kind) &&
                 (makes_quantized || std::ranges::any_of(op.operands, is_quantized))) {
        EmitOnFloats(op, makes_quantized);
      } else {
        ops.push_back(std::move(op));
      }
      std::ranges::move(std::exchange(builder_.region().ops, {}), std::back_inserter(ops));
    }
    region.ops = std::move(ops);
  }

  ir::Types TakeTypes() { return std::move(builder_.function().types); }

 private:
  // The bitcast changes no more than the sign of a constant's type.
  void Define(ir::ValueId result, Value value) {
    builder_.region().ops.push_back(
        {.kind = OpKind::kBitcastConvert, .operands = {value.id}, .results = {result}});
  }

  void EmitOnFloats(const Op& op, bool makes_quantized) {
    Values floats;
    for (const ir::ValueId id : op.operands) {
      const Value operand{&builder_, id};
      floats.push_back(declared_[id].is_quantized()
                           ? Dequantize(operand, *declared_[id].quantization)
                           : operand);
    }
    ir::Types types;
    for (const ir::ValueId id : op.results) types.emplace_back(declared_[id].Expressed());
    ir::Attributes attributes = op.attributes;
    attributes.Take("compare_type");
    // A coarse product could be many steps off.
    if (makes_quantized && (op.kind == OpKind::kDotGeneral || op.kind == OpKind::kConvolution)) {
      const ir::Attribute highest = ir::Attribute::Enum("precision", "HIGHEST");
      attributes.Set("precision_config", ir::Attribute::List({highest, highest}));
    }
    if (op.kind != OpKind::kUniformQuantize && op.kind != OpKind::kUniformDequantize)
      floats = builder_.Emit(op.kind, floats, std::move(attributes), types);
    for (size_t i = 0; i < floats.size(); ++i) {
      const ir::Type& type = declared_[op.results[i]];
      Define(op.results[i],
             type.is_quantized() ? Quantize(floats[i], *type.quantization) : floats[i]);
    }
  }

  ir::Types declared_;
  ir::Builder builder_;
};

bool HoldsQuantized(const ir::Type& type) {
  return type.is_quantized() || std::ranges::any_of(type.elements, HoldsQuantized);
}

}  // namespace

void ExpandQuantized(ir::Function& function) {
  if (std::ranges::none_of(function.types, HoldsQuantized)) return;
  QuantizedExpander expander(std::move(function.types));
  expander.Expand(function.body);
  function.types = expander.TakeTypes();
}

}  // namespace assay::compiler
