#include "assay/core/ir/symbolic/static_forms.h"

#include <algorithm>
#include <array>

#include "assay/core/ir/rules/type_rules.h"
#include "assay/core/ir/symbolic/pattern.h"

namespace assay::ir {
namespace {

using enum OpKind;

const Fact& FactOf(const Draft& draft, size_t operand) {
  Require(operand < draft.op.operands.size(), "it has no operand {}", operand);
  return draft.facts[draft.op.operands[operand]];
}

const Dims& Known(const Draft& draft, size_t operand) {
  const Integers& elements = FactOf(draft, operand).elements;
  if (!elements)
    Unimplemented("operand {} sets a shape, and does not follow from the arguments' shapes alone",
                  operand);
  return *elements;
}

// Removes the last operand, and gives its elements.
Dims Pop(Draft& draft) {
  Require(!draft.op.operands.empty(), "it has too few operands");
  Dims elements = Known(draft, draft.op.operands.size() - 1);
  draft.op.operands.pop_back();
  return elements;
}

int64_t PopScalar(Draft& draft) {
  const Dims elements = Pop(draft);
  Require(elements.size() == 1, "its last operand must be a scalar");
  return elements[0];
}

void PopInto(Draft& draft, std::initializer_list<std::string_view> last_first) {
  for (const std::string_view name : last_first)
    draft.op.attributes.Set(name, Attribute::Integers(Pop(draft)));
}

void PopPadding(Draft& draft) {
  const Dims pairs = Pop(draft);
  Require(pairs.size() % 2 == 0, "the padding must be in pairs");
  draft.op.attributes.Set("padding", PaddingAttribute(pairs));
}

void SetShape(Draft& draft, size_t result, Dims dims) {
  Require(result < draft.declared.size(), "it has no result {}", result);
  Type& declared = draft.declared[result];
  const std::optional<Pattern> pattern = Pattern::Of(declared);
  if (!pattern) Unimplemented("the type {} is not supported", declared.ToString());
  ArrayType type{pattern->element, std::move(dims)};
  Require(std::ranges::none_of(type.dims, [](int64_t dim) { return dim < 0; }),
          "the shape {} has a negative dimension", assay::ToString(type.dims));
  type.Validate();
  if (!pattern->Admits(type))
    Invalid("it would give a {}, and is declared to give a {}", type.ToString(),
            declared.ToString());
  declared = WithShape(declared, type.dims);
}

// A custom call's own attributes mean nothing to the op that replaces it.
void KeepOnly(Draft& draft, std::string_view name) {
  std::optional<Attribute> kept = draft.op.attributes.Take(name);
  draft.op.attributes = {};
  if (kept) draft.op.attributes.Set(name, std::move(*kept));
}

void ResultShape(Draft& draft) { SetShape(draft, 0, Pop(draft)); }

void Broadcast(Draft& draft) {
  ResultShape(draft);
  draft.op.attributes.Take("known_expanding_dimensions");
  draft.op.attributes.Take("known_nonexpanding_dimensions");
}

void Gather(Draft& draft) { PopInto(draft, {"slice_sizes"}); }

void Rng(Draft& draft) { SetShape(draft, 0, Known(draft, 2)); }

// One that only takes elements away is a slice, which plugins do better.
void Pad(Draft& draft) {
  Op& op = draft.op;
  PopInto(draft, {"interior_padding", "edge_padding_high", "edge_padding_low"});
  const Types padded = InferResultTypes(op, draft.function, {});
  Dims starts = op.attributes.Integers("edge_padding_low");
  const auto adds = [](int64_t amount) { return amount > 0; };
  if (std::ranges::any_of(Concat(Concat(starts, op.attributes.Integers("edge_padding_high")),
                                 op.attributes.Integers("interior_padding")),
                          adds))
    return;
  Dims limits = padded[0].array.dims;
  for (size_t axis = 0; axis < starts.size(); ++axis) {
    starts[axis] = -starts[axis];
    limits[axis] += starts[axis];
  }
  op.kind = kSlice;
  op.operands.pop_back();
  op.attributes = {{"start_indices", Attribute::Integers(starts)},
                   {"limit_indices", Attribute::Integers(limits)},
                   {"strides", Attribute::Integers(Dims(starts.size(), 1))}};
}

void Slice(Draft& draft) {
  Op& op = draft.op;
  if (FactOf(draft, 1).elements)
    return PopInto(draft, {"strides", "limit_indices", "start_indices"});
  // Only where it starts depends on data. That is a gather of one slice.
  const Dims strides = Pop(draft);
  const Fact& limit = FactOf(draft, 2);
  if (limit.base != op.operands[1] || std::ranges::count(strides, 1) != std::ssize(strides))
    Unimplemented("its size does not follow from the arguments' shapes alone");
  const Dims axes = Range(std::ssize(strides));
  op.kind = kGather;
  op.attributes = {
      {"dimension_numbers", IndexingAxes{.window = axes, .index_map = axes}.ToAttribute(kGather)},
      {"slice_sizes", Attribute::Integers(limit.offset)}};
  op.operands.pop_back();
}

void ReduceWindow(Draft& draft) {
  KeepOnly(draft, "called_computations");
  PopPadding(draft);
  PopInto(draft, {"window_dilations", "base_dilations", "window_strides", "window_dimensions"});
}

void TopK(Draft& draft) { draft.op.attributes = {{"k", Attribute::Integer(PopScalar(draft))}}; }

void RngBits(Draft& draft) {
  KeepOnly(draft, "rng_algorithm");
  SetShape(draft, 1, Pop(draft));
}

void ApproximateTopK(Draft& draft) {
  Attributes& attributes = draft.op.attributes;
  // The settings have one name or the other, by the version of the calling convention.
  const char* const name =
      attributes.Find("mhlo.backend_config") != nullptr ? "mhlo.backend_config" : "backend_config";
  Attributes settings = attributes.Fields(name);
  settings.Set("top_k", Attribute::Integer(PopScalar(draft)));
  attributes.Set(name, {.kind = Attribute::Kind::kDictionary, .fields = std::move(settings)});
  attributes.Set("call_target_name", Attribute::String("ApproxTopK"));
}

void LikeOperand(Draft& draft) {
  Require(draft.op.operands.size() == 1, "it needs 1 operand");
  SetShape(draft, 0, RuleInput{draft.op, draft.function, draft.declared}.Operand(0).dims);
}

// Any custom call may be told its results' shapes by operands that its kernel does not take.
void TakeShapeOperands(Draft& draft) {
  Op& op = draft.op;
  const Dims places = op.attributes.Integers("indices_of_shape_operands");
  op.attributes.Take("indices_of_shape_operands");
  const int64_t count = std::ssize(op.operands);
  Require(places.size() == draft.declared.size() &&
              OtherAxes(count, places).size() + places.size() == op.operands.size(),
          "indices_of_shape_operands must name one operand for each result");
  for (size_t i = 0; i < places.size(); ++i) SetShape(draft, i, Known(draft, places[i]));
  std::optional<Attribute> layouts = op.attributes.Take("operand_layouts");
  Require(!layouts || std::ssize(layouts->items) == count, "it needs a layout for each operand");
  for (int64_t place = count - 1; place >= 0; --place) {
    if (!Contains(places, place)) continue;
    op.operands.erase(op.operands.begin() + place);
    if (layouts) layouts->items.erase(layouts->items.begin() + place);
  }
  if (layouts) op.attributes.Set("operand_layouts", std::move(*layouts));
}

struct Form {
  std::string_view name;  // Of the op, or of a custom call's target.
  OpKind becomes;
  void (*rewrite)(Draft&);
};

constexpr std::array kForms = std::to_array<Form>({
    {"stablehlo.dynamic_broadcast_in_dim", kBroadcastInDim, Broadcast},
    {"stablehlo.dynamic_conv", kConvolution, PopPadding},
    {"stablehlo.dynamic_gather", kGather, Gather},
    {"stablehlo.dynamic_iota", kIota, ResultShape},
    {"stablehlo.dynamic_pad", kPad, Pad},
    {"stablehlo.dynamic_reshape", kReshape, ResultShape},
    {"stablehlo.real_dynamic_slice", kSlice, Slice},
    {"stablehlo.rng", kRng, Rng},
    // Custom calls.
    {"stablehlo.dynamic_approx_top_k", kCustomCall, ApproximateTopK},
    {"stablehlo.dynamic_reduce_window", kReduceWindow, ReduceWindow},
    {"stablehlo.dynamic_rng_bit_generator", kRngBitGenerator, RngBits},
    {"stablehlo.dynamic_top_k", kTopK, TopK},
    {"Sharding", kCustomCall, LikeOperand},
    {"LayoutConstraint", kCustomCall, LikeOperand},
    {"annotate_device_placement", kCustomCall, LikeOperand},
    {"xla.sdy.FuncResultSharding", kCustomCall, LikeOperand},
});

}  // namespace

void MakeStatic(Draft& draft) {
  Op& op = draft.op;
  const bool is_call = op.kind == kCustomCall;
  if (is_call && op.attributes.Find("indices_of_shape_operands") != nullptr)
    TakeShapeOperands(draft);
  const auto* const form = std::ranges::find(
      kForms, is_call ? op.attributes.Text("call_target_name") : op.name(), &Form::name);
  if (form == kForms.end()) return;
  // The specification lets such an op take a shape that is data, if its result's is declared.
  const auto is_symbolic = [](const Type& type) { return IsSymbolic(type); };
  if (op.kind != kUnknown && !is_call && std::ranges::none_of(draft.declared, is_symbolic) &&
      !op.operands.empty() && !draft.facts[op.operands.back()].elements)
    return;
  op.kind = form->becomes;
  form->rewrite(draft);
}

}  // namespace assay::ir
