// The ops that run a region on elements.
#include <algorithm>
#include <array>

#include "assay/conformance/reference/ops.h"

namespace assay::reference {
namespace {

using ir::OpKind;

// The element at `offset` of each operand from `first` on, in the results' types.
Arrays ElementsAt(const Invocation& call, size_t first, int64_t offset) {
  Arrays elements;
  for (size_t i = 0; i < call.results.size(); ++i)
    elements.push_back(ElementAt(call.in(first + i), offset, call.results[i].element()));
  return elements;
}

// results[offset] = region(results[offset], next)
void Accumulate(Invocation& call, size_t region, int64_t offset, const Arrays& next) {
  Arrays arguments;
  for (const HostArray& result : call.results)
    arguments.push_back(ElementAt(result, offset, result.element()));
  arguments.insert(arguments.end(), next.begin(), next.end());
  const Arrays combined = call.call(region, std::move(arguments));
  for (size_t i = 0; i < combined.size(); ++i) CopyElement(combined[i], 0, call.results[i], offset);
}

bool IsInexactSum(const Invocation& call) {
  const ir::Region& body = call.op.regions[0];
  return IsInexact(call.results[0].element()) && body.ops.size() == 1 &&
         body.ops[0].kind == OpKind::kAdd && body.ops[0].operands == body.parameters &&
         body.results == body.ops[0].results;
}

// Reduces, for each result, the input elements that `source` gives for each tap. Where it gives
// none, the initial values stand in.
void ReduceEach(Invocation& call, const Dims& taps,
                const std::function<std::optional<Dims>(const Dims&, const Dims&)>& source) {
  const size_t count = call.results.size();
  const bool keep_wide = IsInexactSum(call);
  const Dims dims = call.results[0].dims();
  ForEachIndex(dims, [&](const Dims& position) {
    const int64_t offset = Offset(position, dims);
    Scalar sum = Read(call.in(count), 0);
    for (size_t i = 0; i < count; ++i) CopyElement(call.in(count + i), 0, call.results[i], offset);
    ForEachIndex(taps, [&](const Dims& tap) {
      const std::optional<Dims> index = source(position, tap);
      const size_t first = index ? 0 : count;
      const int64_t from = index ? Offset(*index, call.in(0).dims()) : 0;
      if (keep_wide) {
        sum += Read(call.in(first), from);
      } else {
        Accumulate(call, 0, offset, ElementsAt(call, first, from));
      }
    });
    if (keep_wide) Write(call.results[0], offset, sum);
  });
}

void Reduce(Invocation& call) {
  const Dims& dims = call.in(0).dims();
  const Dims kept = ir::OtherAxes(std::ssize(dims), call.op.attributes.Integers("dimensions"));
  const Dims reduced = ir::OtherAxes(std::ssize(dims), kept);
  ReduceEach(call, ir::Pick(dims, reduced), [&](const Dims& position, const Dims& tap) {
    Dims index(dims.size());
    for (size_t i = 0; i < kept.size(); ++i) index[kept[i]] = position[i];
    for (size_t i = 0; i < reduced.size(); ++i) index[reduced[i]] = tap[i];
    return index;
  });
}

bool Holds(const Invocation& call, Arrays arguments) {
  return Read(call.call(0, std::move(arguments))[0], 0) != Scalar();
}

void SelectAndScatter(Invocation& call) {
  const HostArray& operand = call.in(0);
  const ir::Window window = ir::Window::Of(call.op);
  for (int64_t i = 0; i < operand.size(); ++i) CopyElement(call.in(2), 0, call.results[0], i);
  ForEachIndex(call.in(1).dims(), [&](const Dims& position) {
    int64_t chosen = -1;
    ForEachIndex(window.sizes, [&](const Dims& tap) {
      const std::optional<Dims> index = WindowElement(window, position, tap, operand.dims());
      if (!index) return;
      const int64_t candidate = Offset(*index, operand.dims());
      if (chosen < 0 || !Holds(call, {ElementAt(operand, chosen, operand.element()),
                                      ElementAt(operand, candidate, operand.element())})) {
        chosen = candidate;
      }
    });
    if (chosen >= 0)
      Accumulate(call, 1, chosen, ElementsAt(call, 1, Offset(position, call.in(1).dims())));
  });
}

void Scatter(Invocation& call) {
  const size_t count = call.results.size();
  const Dims& dims = call.in(0).dims();
  const Dims& updates = call.operands.back()->dims();
  const ir::IndexingAxes axes = ir::IndexingAxes::Of(call.op);
  for (size_t i = 0; i < count; ++i) {
    for (int64_t offset = 0; offset < Product(dims); ++offset)
      CopyElement(call.in(i), offset, call.results[i], offset);
  }
  ForEachIndex(updates, [&](const Dims& update) {
    const Dims index = IndexedElement(axes, call.in(count), update, std::ssize(dims),
                                      [](int64_t start, int64_t) { return start; });
    if (InBounds(index, dims))
      Accumulate(call, 0, Offset(index, dims),
                 ElementsAt(call, count + 1, Offset(update, updates)));
  });
}

// Gives `take` the offsets of each line along `axis`, in the order that `less` puts them.
void SortLines(const Dims& dims, int64_t axis, const std::function<bool(int64_t, int64_t)>& less,
               const std::function<void(Dims& index, const Dims& offsets)>& take) {
  Dims lines = dims;
  lines[axis] = 1;
  ForEachIndex(lines, [&](const Dims& start) {
    Dims index = start;
    Dims offsets;
    for (; index[axis] < dims[axis]; ++index[axis]) offsets.push_back(Offset(index, dims));
    std::ranges::stable_sort(offsets, less);
    index[axis] = 0;
    take(index, offsets);
  });
}

void Sort(Invocation& call) {
  const Dims& dims = call.in(0).dims();
  const int64_t axis =
      (call.op.attributes.Integer("dimension", -1) + std::ssize(dims)) % std::ssize(dims);
  const auto less = [&](int64_t a, int64_t b) {
    Arrays arguments;
    for (const HostArray* input : call.operands) {
      for (const int64_t offset : {a, b})
        arguments.push_back(ElementAt(*input, offset, input->element()));
    }
    return Holds(call, std::move(arguments));
  };
  SortLines(dims, axis, less, [&](Dims& index, const Dims& offsets) {
    for (const int64_t offset : offsets) {
      for (size_t i = 0; i < call.results.size(); ++i)
        CopyElement(call.in(i), offset, call.results[i], Offset(index, dims));
      ++index[axis];
    }
  });
}

void TopK(Invocation& call) {
  const HostArray& input = call.in(0);
  const ir::Op greater{.kind = OpKind::kCompare,
                       .attributes = {{"comparison_direction", ir::Attribute::String("GT")},
                                      {"compare_type", ir::Attribute::String("TOTALORDER")}}};
  const auto less = [&](int64_t a, int64_t b) {
    return ApplyElementwise(greater, std::array{Read(input, a), Read(input, b)}, input.element(),
                            ElementType::kBool)
               .value != Scalar();
  };
  const Dims dims = call.results[0].dims();
  SortLines(input.dims(), input.type().rank() - 1, less, [&](Dims& index, const Dims& offsets) {
    for (int64_t& rank = index.back(); rank < dims.back(); ++rank) {
      CopyElement(input, offsets[rank], call.results[0], Offset(index, dims));
      Write(call.results[1], Offset(index, dims),
            static_cast<Wide>(offsets[rank] % input.dims().back()));
    }
  });
}

void Map(Invocation& call) {
  for (int64_t i = 0; i < call.results[0].size(); ++i) {
    Arrays arguments;
    for (const HostArray* input : call.operands)
      arguments.push_back(ElementAt(*input, i, input->element()));
    CopyElement(call.call(0, std::move(arguments))[0], 0, call.results[0], i);
  }
}

}  // namespace

std::optional<Dims> WindowElement(const ir::Window& window, const Dims& position, const Dims& tap,
                                  const Dims& operand) {
  Dims index(operand.size());
  for (size_t axis = 0; axis < operand.size(); ++axis) {
    const int64_t dilated = position[axis] * window.strides[axis] +
                            tap[axis] * window.window_dilations[axis] - window.low[axis];
    if (dilated % window.base_dilations[axis] != 0) return std::nullopt;
    index[axis] = dilated / window.base_dilations[axis];
  }
  return InBounds(index, operand) ? std::optional(index) : std::nullopt;
}

bool EvaluateReduction(Invocation& call) {
  switch (call.op.kind) {
    case OpKind::kMap:
      Map(call);
      break;
    case OpKind::kReduce:
      Reduce(call);
      break;
    case OpKind::kReduceWindow: {
      const ir::Window window = ir::Window::Of(call.op);
      ReduceEach(call, window.sizes, [&](const Dims& position, const Dims& tap) {
        return WindowElement(window, position, tap, call.in(0).dims());
      });
      break;
    }
    case OpKind::kScatter:
      Scatter(call);
      break;
    case OpKind::kSelectAndScatter:
      SelectAndScatter(call);
      break;
    case OpKind::kSort:
      Sort(call);
      break;
    case OpKind::kTopK:
      TopK(call);
      break;
    default:
      return false;
  }
  return true;
}

}  // namespace assay::reference
