// The ops that have a region over elements, and the windows that some of them slide.
#include <algorithm>

#include "assay/conformance/programs/generate/bodies.h"
#include "assay/conformance/programs/generate/rules.h"

namespace assay::programs {
namespace {

using ir::Attribute;
using ir::OpKind;

// `x`, and at times more arrays of its shape. One is often an iota, as in argmax and argsort.
Values WithCompanions(Draft& draft, Value x, double chance) {
  Inputs& random = draft.random();
  Values inputs = {x};
  while (inputs.size() < 4 && random.Chance(inputs.size() == 1 ? chance : 0.2)) {
    if (x.rank() > 0 && random.Chance(0.4)) {
      inputs.push_back(
          ir::Iota(draft.builder(), {ElementType::kI32, x.dims()},
                   random.Chance(0.6) ? x.rank() - 1 : random.Integer(0, x.rank() - 1)));
    } else {
      inputs.push_back(random.Chance(0.4) ? draft.Partner(x)
                                          : draft.Operand({DrawType(random, "BSUFC"), x.dims()}));
    }
  }
  if (draft.Unusual()) std::swap(inputs.front(), inputs.back());
  return inputs;
}

Values EmitReduction(Draft& draft, OpKind op, Value x, const ir::Attributes& attributes) {
  Values operands = WithCompanions(draft, x, draft.style().unusual / 2);
  Reducer reducer = DrawReducer(draft, operands);
  for (size_t i = 0; i < reducer.identities.size(); ++i)
    operands.push_back(draft.Scalar(operands[i].element(), reducer.identities[i]));
  return draft.builder().Emit(op, operands, attributes, {}, {std::move(reducer.body)});
}

int64_t WindowPadding(Draft& draft, int64_t size) {
  Inputs& random = draft.random();
  if (draft.Unusual()) return -random.Pick({1, 1, 2});
  return random.Pick<int64_t>({0, 1, 1, 2, size / 2, size - 1});
}

}  // namespace

ir::Window DrawWindow(Draft& draft, OpKind op, const Dims& base, const Dims& sizes) {
  Inputs& random = draft.random();
  const int64_t rank = std::ssize(base);
  ir::Window window = ir::Window::OfSize(sizes.empty() ? Dims(rank, 1) : sizes);
  const bool is_convolution = op == OpKind::kConvolution;
  const bool is_padded = random.Chance(0.55);
  const bool is_whole = random.Chance(0.15);
  for (const int64_t axis : is_convolution ? ir::Range(rank) : draft.SomeAxes(rank)) {
    const int64_t whole = std::max<int64_t>(base[axis], 1);
    const int64_t any = random.Integer(1, std::min<int64_t>(whole + 1, 40));
    if (sizes.empty())
      window.sizes[axis] = is_whole ? whole : random.Pick<int64_t>({1, 2, 2, 3, whole, any});
    const int64_t size = window.sizes[axis];
    if (draft.Unusual()) window.strides[axis] = random.Pick<int64_t>({2, 2, 3, size, whole});
    if (op != OpKind::kSelectAndScatter) {
      if (draft.Unusual()) window.base_dilations[axis] = random.Pick({1, 2, 2, 3});
      if (draft.Unusual()) window.window_dilations[axis] = random.Pick({1, 2, 2, 3});
    }
    if (!is_padded) continue;
    window.low[axis] = WindowPadding(draft, size);
    window.high[axis] = random.Chance(0.3) ? 0 : WindowPadding(draft, size);
  }
  return window;
}

Values MapRule(Draft& draft, OpKind op, Value x) {
  const Values inputs = WithCompanions(draft, x, 0.5);
  return draft.builder().Emit(op, inputs,
                              {{"dimensions", Attribute::Integers(ir::Range(x.rank()))}}, {},
                              {DrawMapper(draft, inputs)});
}

Values ReduceRule(Draft& draft, OpKind op, Value x) {
  const Dims axes =
      draft.InAnyOrder(draft.random().Chance(0.3) ? ir::Range(x.rank()) : draft.SomeAxes(x.rank()));
  return EmitReduction(draft, op, x, {{"dimensions", Attribute::Integers(axes)}});
}

Values ReduceWindowRule(Draft& draft, OpKind op, Value x) {
  ir::Attributes attributes;
  DrawWindow(draft, op, x.dims()).AddTo(attributes, op);
  return EmitReduction(draft, op, x, attributes);
}

Values SelectAndScatterRule(Draft& draft, OpKind op, Value x) {
  const ir::Window window = DrawWindow(draft, op, x.dims());
  ir::Attributes attributes;
  window.AddTo(attributes, op);
  const ArrayType places{x.element(), window.Positions(x.dims())};
  // `x` can be the source if the operand is grown by as much as the window would take off it.
  ArrayType grown = x.type();
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    grown.dims[axis] = (grown.dims[axis] - 1) * window.strides[axis] + window.sizes[axis] -
                       window.low[axis] - window.high[axis];
  }
  const bool is_source = draft.random().Chance(0.25);
  if (is_source) grown.Validate();
  const Value other = draft.Operand(is_source ? grown : places);
  ir::Region select = DrawComparator(draft, {x}, /*is_strict=*/false);
  Reducer reducer = DrawReducer(draft, {x});
  const Value initial = draft.Scalar(x.element(), reducer.identities[0]);
  return draft.builder().Emit(op, {is_source ? other : x, is_source ? x : other, initial},
                              attributes, {}, {std::move(select), std::move(reducer.body)});
}

Values SortRule(Draft& draft, OpKind op, Value x) {
  Inputs& random = draft.random();
  const Values inputs = WithCompanions(draft, x, 0.5);
  int64_t axis = random.Chance(0.5) ? x.rank() - 1 : random.Integer(0, x.rank() - 1);
  if (draft.Unusual()) axis -= x.rank();
  const ir::Attributes attributes = {{"dimension", Attribute::Integer(axis)},
                                     {"is_stable", Attribute::Bool(random.Chance(0.65))}};
  return draft.builder().Emit(op, inputs, attributes, {},
                              {DrawComparator(draft, inputs, /*is_strict=*/true)});
}

Values TopKRule(Draft& draft, OpKind op, Value x) {
  const int64_t size = x.dims().back();
  const int64_t any = draft.random().Integer(0, size);
  const int64_t count = draft.random().Pick<int64_t>({1, 2, size, any});
  return draft.builder().Emit(op, {x}, {{"k", Attribute::Integer(count)}});
}

}  // namespace assay::programs
