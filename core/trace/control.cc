#include "assay/core/trace/control.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/sizes.h"

namespace assay::internal {
namespace {

using TensorList = std::vector<Tensor>;

ir::Types IrTypesOf(const TensorList& tensors) {
  ir::Types types;
  for (const Tensor& tensor : tensors) types.emplace_back(TypeOf(tensor));
  return types;
}

std::string SpellAll(const TensorList& tensors) {
  std::vector<std::string> texts;
  for (const Tensor& tensor : tensors) texts.push_back(Spell(tensor));
  return "(" + Join(texts, ", ") + ")";
}

void RequireAlike(const Tensors& a, const Tensors& b, std::string_view what) {
  if (IrTypesOf(a.leaves) != IrTypesOf(b.leaves))
    Invalid("{}: {} and {}", what, SpellAll(a.leaves), SpellAll(b.leaves));
  if (a.words != b.words)
    Invalid("{} in a length or a plain number, which only a Tensor may", what);
}

ir::Region Record(const ir::Types& parameters, const std::function<TensorList(TensorList)>& body) {
  ir::Builder& builder = CurrentBuilder();
  return builder.MakeRegion(parameters, [&](const ir::Values& values) {
    const Scope scope(builder);
    return Unwrap(body(Wrap(values)));
  });
}

Size LengthOf(const TensorList& inputs) {
  const bool fit = !inputs.empty() && std::ranges::all_of(inputs, [&](const Tensor& input) {
    return input.rank() > 0 && TypeOf(input).dims[0] == TypeOf(inputs[0]).dims[0];
  });
  if (!fit) Invalid("Scan needs inputs whose first axes have one length, not {}", SpellAll(inputs));
  return inputs[0].size(0);
}

std::vector<Operand> RowStart(const Tensor& row, int64_t rank) {
  std::vector<Operand> starts(rank, Zeros(row.type()));
  starts[0] = row;
  return starts;
}

Tensor RowOf(const Tensor& x, const Tensor& row) {
  const Sizes sizes = x.sizes();
  const Sizes rest(sizes.begin() + 1, sizes.end());
  if (TypeOf(x).dims[0] == 0) return BroadcastTo(Zeros({x.element(), {}}), rest);
  if (IsSymbolic(DimsOf(rest))) return Take(x, row);
  return Reshape(DynamicSlice(x, RowStart(row, x.rank()), ir::Concat({1}, DimsOf(rest))), rest);
}

Tensor WithRow(const Tensor& x, const Tensor& row, const Tensor& value) {
  if (TypeOf(x).dims[0] == 0) return x;
  Sizes sizes = value.sizes();
  sizes.insert(sizes.begin(), 1);
  const Tensor update = Reshape(value, sizes);
  return DynamicUpdateSlice(x, update, RowStart(row, x.rank()));
}

// The outputs are made before the loop, so each symbolic size must be found among what is there.
Tensor EmptyOutput(const ArrayType& type, const TensorList& outside) {
  Sizes sizes;
  for (const int64_t dim : type.dims) {
    const auto has = [&](const Tensor& x) { return ir::Contains(TypeOf(x).dims, dim); };
    if (!IsSymbolicDim(dim)) {
      sizes.emplace_back(dim);
    } else if (const auto source = std::ranges::find_if(outside, has); source != outside.end()) {
      const Dims& dims = TypeOf(*source).dims;
      sizes.push_back(source->size(std::ranges::find(dims, dim) - dims.begin()));
    } else {
      Unimplemented(
          "Scan would give a {}, and each symbolic size of that must be one of its state's or "
          "inputs'",
          Spell(type));
    }
  }
  return BroadcastTo(Zeros({type.element, {}}), sizes);
}

}  // namespace

ScanResult Scan(const Tensors& initial, const Tensors& inputs,
                const std::function<ScanResult(Tensors, Tensors)>& step) {
  const Size size = LengthOf(inputs.leaves);
  const int64_t length = SizeAccess::Dim(size);
  const bool fixed = SizeAccess::IsFixed(size);
  // The loop carries the row, the state, and then the outputs, which show only as the step is
  // traced.
  TensorList carried = {
      Zeros({fixed && length <= INT32_MAX ? ElementType::kI32 : ElementType::kI64, {}})};
  carried.insert(carried.end(), initial.leaves.begin(), initial.leaves.end());
  std::vector<ArrayType> stacked_types;
  Dims output_words;
  ir::Region body = Record(IrTypesOf(carried), [&](const TensorList& now) {
    Tensors slices{.words = inputs.words};
    for (const Tensor& input : inputs.leaves) slices.Add(RowOf(input, now[0]));
    auto [next, outputs] = step({{now.begin() + 1, now.end()}, initial.words}, std::move(slices));
    RequireAlike(initial, next, "Scan's state differs before and after a step");
    next.leaves.insert(next.leaves.begin(), now[0] + 1);
    for (const Tensor& output : outputs.leaves) {
      stacked_types.push_back({output.element(), ir::Concat({length}, TypeOf(output).dims)});
      next.Add(
          WithRow(Wrap(CurrentBuilder().RegionParameter(stacked_types.back())), now[0], output));
    }
    output_words = outputs.words;
    return next.leaves;
  });
  TensorList outside = inputs.leaves;
  outside.insert(outside.end(), initial.leaves.begin(), initial.leaves.end());
  for (const ArrayType& type : stacked_types) carried.push_back(EmptyOutput(type, outside));
  const Operand steps = fixed ? Operand(length) : Operand(SizeAccess::Value(size));
  ir::Region condition =
      Record(IrTypesOf(carried), [&](const TensorList& now) { return TensorList{now[0] < steps}; });
  const TensorList last = Wrap(CurrentBuilder().Emit(ir::OpKind::kWhile, Unwrap(carried), {}, {},
                                                     {std::move(condition), std::move(body)}));
  const auto outputs = last.end() - std::ssize(stacked_types);
  return {{{last.begin() + 1, outputs}, initial.words}, {{outputs, last.end()}, output_words}};
}

Tensors While(const Tensors& initial, const std::function<Tensor(Tensors)>& condition,
              const std::function<Tensors(Tensors)>& body) {
  const ir::Types types = IrTypesOf(initial.leaves);
  std::vector<ir::Region> regions;
  regions.push_back(Record(types, [&](TensorList now) {
    return TensorList{condition({std::move(now), initial.words})};
  }));
  regions.push_back(Record(types, [&](TensorList now) {
    const Tensors next = body({std::move(now), initial.words});
    RequireAlike(initial, next, "While's state differs before and after a step");
    return next.leaves;
  }));
  return {Wrap(CurrentBuilder().Emit(ir::OpKind::kWhile, Unwrap(initial.leaves), {}, {},
                                     std::move(regions))),
          initial.words};
}

Tensors If(const Tensor& condition, const std::function<Tensors()>& on_true,
           const std::function<Tensors()>& on_false) {
  Tensors first;
  std::vector<ir::Region> regions;
  regions.push_back(
      Record({}, [&](const TensorList& /*none*/) { return (first = on_true()).leaves; }));
  regions.push_back(Record({}, [&](const TensorList& /*none*/) {
    const Tensors second = on_false();
    RequireAlike(first, second, "the results of If's branches differ");
    return second.leaves;
  }));
  return {
      Wrap(CurrentBuilder().Emit(ir::OpKind::kIf, {Unwrap(condition)}, {}, {}, std::move(regions))),
      first.words};
}

}  // namespace assay::internal
