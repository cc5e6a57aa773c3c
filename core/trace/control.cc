#include "assay/core/trace/control.h"

#include "assay/core/base/fail.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/recording.h"

namespace assay::internal {
namespace {

using TensorList = std::vector<Tensor>;

ir::Types TypesOf(const TensorList& tensors) {
  ir::Types types;
  for (const Tensor& tensor : tensors) types.emplace_back(tensor.type());
  return types;
}

void RequireAlike(const Tensors& a, const Tensors& b, std::string_view what) {
  if (TypesOf(a.leaves) != TypesOf(b.leaves))
    Invalid("{}: {} and {}", what, ToString(TypesOf(a.leaves)), ToString(TypesOf(b.leaves)));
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

int64_t LengthOf(const TensorList& inputs) {
  const bool fit = !inputs.empty() && std::ranges::all_of(inputs, [&](const Tensor& input) {
    return input.rank() > 0 && input.dim(0) == inputs[0].dim(0);
  });
  if (!fit)
    Invalid("Scan needs inputs whose first axes have one length, not {}",
            ToString(TypesOf(inputs)));
  return inputs[0].dim(0);
}

std::vector<Operand> RowStart(const Tensor& row, int64_t rank) {
  std::vector<Operand> starts(rank, Zeros(row.type()));
  starts[0] = row;
  return starts;
}

Tensor RowOf(const Tensor& x, const Tensor& row) {
  const Dims rest(x.dims().begin() + 1, x.dims().end());
  if (x.dim(0) == 0) return Zeros({x.element(), rest});
  return Reshape(DynamicSlice(x, RowStart(row, x.rank()), ir::Concat({1}, rest)), rest);
}

Tensor WithRow(const Tensor& x, const Tensor& row, const Tensor& value) {
  if (x.dim(0) == 0) return x;
  const Tensor update = Reshape(value, ir::Concat({1}, value.dims()));
  return DynamicUpdateSlice(x, update, RowStart(row, x.rank()));
}

}  // namespace

ScanResult Scan(const Tensors& initial, const Tensors& inputs,
                const std::function<ScanResult(Tensors, Tensors)>& step) {
  const int64_t length = LengthOf(inputs.leaves);
  // The loop carries the row, the state, and then the outputs, which show only as the step is
  // traced.
  TensorList carried = {Zeros({length <= INT32_MAX ? ElementType::kI32 : ElementType::kI64, {}})};
  carried.insert(carried.end(), initial.leaves.begin(), initial.leaves.end());
  std::vector<ArrayType> stacked_types;
  Dims output_words;
  ir::Region body = Record(TypesOf(carried), [&](const TensorList& now) {
    Tensors slices{.words = inputs.words};
    for (const Tensor& input : inputs.leaves) slices.Add(RowOf(input, now[0]));
    auto [next, outputs] = step({{now.begin() + 1, now.end()}, initial.words}, std::move(slices));
    RequireAlike(initial, next, "Scan's state differs before and after a step");
    next.leaves.insert(next.leaves.begin(), now[0] + 1);
    for (const Tensor& output : outputs.leaves) {
      stacked_types.push_back({output.element(), ir::Concat({length}, output.dims())});
      next.Add(
          WithRow(Wrap(CurrentBuilder().RegionParameter(stacked_types.back())), now[0], output));
    }
    output_words = outputs.words;
    return next.leaves;
  });
  for (const ArrayType& type : stacked_types) carried.push_back(Zeros(type));
  ir::Region condition =
      Record(TypesOf(carried), [&](const TensorList& now) { return TensorList{now[0] < length}; });
  const TensorList last = Wrap(CurrentBuilder().Emit(ir::OpKind::kWhile, Unwrap(carried), {}, {},
                                                     {std::move(condition), std::move(body)}));
  const auto outputs = last.end() - std::ssize(stacked_types);
  return {{{last.begin() + 1, outputs}, initial.words}, {{outputs, last.end()}, output_words}};
}

Tensors While(const Tensors& initial, const std::function<Tensor(Tensors)>& condition,
              const std::function<Tensors(Tensors)>& body) {
  const ir::Types types = TypesOf(initial.leaves);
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
