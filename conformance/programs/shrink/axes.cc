#include "assay/conformance/programs/shrink/axes.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>
#include <utility>

#include "assay/conformance/programs/shrink/edits.h"
#include "assay/core/ir/rules/type_rules.h"

namespace assay::programs {
namespace {

using ir::Attribute;
using ir::OpKind;
using ir::ValueId;

// Past its end, the array starts again.
HostArray Resized(const HostArray& array, int64_t axis, int64_t start, int64_t size) {
  ArrayType type = array.type();
  const int64_t before = std::exchange(type.dims[axis], size);
  ir::Require(type.size() <= std::max<int64_t>(4 * array.size(), 1024), "the array would grow");
  HostArray resized(type);
  if (array.size() == 0 || resized.size() == 0) return resized;
  const size_t row = RowMajorStrides(type.dims)[axis] * ByteWidth(type.element);
  for (size_t i = 0, rows = type.bytes() / row; i < rows; ++i) {
    const size_t source = i / size * before + (start + i % size) % before;
    std::memcpy(resized.bytes().data() + i * row, array.bytes().data() + source * row, row);
  }
  return resized;
}

HostArray WithDims(const HostArray& array, const Dims& dims) {
  HostArray reshaped({array.element(), dims});
  std::ranges::copy(array.bytes(), reshaped.bytes().begin());
  return reshaped;
}

// The values whose shapes are the program's to choose.
class Leaves {
 public:
  explicit Leaves(Problem& problem) : main_(problem.module.functions[0]) {
    for (size_t i = 0; i < problem.inputs.size(); ++i)
      inputs_[main_.body.parameters[i]] = &problem.inputs[i];
    Change(main_.body, [&](ir::Op& op) {
      if (op.kind == OpKind::kConstant || op.kind == OpKind::kIota) ops_[op.results[0]] = &op;
    });
  }

  bool Has(ValueId value) const { return inputs_.contains(value) || ops_.contains(value); }

  // Any value's type changes, and a leaf's contents do too.
  void Resize(Axis axis, int64_t start, int64_t size) {
    main_.types[axis.value].array.dims.at(axis.axis) = size;
    Follow(axis.value,
           [&](const HostArray& array) { return Resized(array, axis.axis, start, size); });
  }

  void Remove(Axis axis) {
    Resize(axis, 0, 1);
    Dims& dims = main_.types[axis.value].array.dims;
    dims.erase(dims.begin() + axis.axis);
    Follow(axis.value, [&](const HostArray& array) { return WithDims(array, dims); });
  }

 private:
  void Follow(ValueId value, const std::function<HostArray(const HostArray&)>& change) {
    if (inputs_.contains(value)) *inputs_[value] = change(*inputs_[value]);
    if (!ops_.contains(value) || ops_[value]->kind != OpKind::kConstant) return;
    ir::Attributes& attributes = ops_[value]->attributes;
    const ir::Dense& dense = attributes.DenseArray("value");
    attributes.Set("value", dense.is_splat() ? Attribute::Splat(main_.ArrayOf(value), dense.data)
                                             : Attribute::Array(change(dense.data)));
  }

  ir::Function& main_;
  std::map<ValueId, HostArray*> inputs_;
  std::map<ValueId, ir::Op*> ops_;
};

class Refitter {
 public:
  explicit Refitter(Problem& problem) : main_(problem.module.functions[0]), leaves_(problem) {}

  void Run(ir::Region& region) {
    for (ir::Op& op : region.ops) {
      for (ir::Region& inner : op.regions) {
        for (size_t i = 0; op.kind == OpKind::kWhile && i < op.operands.size(); ++i)
          main_.types[inner.parameters[i]] = main_.types[op.operands[i]];
        Run(inner);
      }
      if (op.kind < OpKind::kAfterAll && !op.operands.empty()) {
        FitOperands(op);
        FitAttributes(op);
      }
      const ir::Types types = InferResultTypes(op, main_, main_.TypesOf(op.results));
      for (size_t i = 0; i < types.size(); ++i) main_.types[op.results.at(i)] = types[i];
    }
  }

 private:
  Dims& DimsOf(ValueId value) { return main_.types[value].array.dims; }
  int64_t SizeOf(Axis axis) { return DimsOf(axis.value).at(axis.axis); }

  void Fit(Axis axis, int64_t size) {
    if (leaves_.Has(axis.value) && SizeOf(axis) != size) leaves_.Resize(axis, 0, size);
  }

  // An operand that is no leaf has its way.
  void FitOperands(const ir::Op& op) {
    for (Link& link : LinksOf(op, main_)) {
      std::erase_if(link.axes,
                    [&](Axis axis) { return std::ranges::count(op.results, axis.value) > 0; });
      if (!link.has_one_size || link.axes.empty()) continue;
      const Axis leader =
          std::ranges::min(link.axes, {}, [&](Axis axis) { return leaves_.Has(axis.value); });
      for (const Axis axis : link.axes) Fit(axis, SizeOf(leader));
    }
  }

  void FitReshape(const ir::Op& op) {
    const int64_t count = Product(DimsOf(op.operands[0]));
    Dims& dims = DimsOf(op.results[0]);
    for (size_t axis = 0; axis < dims.size() && Product(dims) != count; ++axis) {
      Dims others = dims;
      others[axis] = 1;
      if (dims[axis] != 1 && Product(others) > 0 && count % Product(others) == 0)
        dims[axis] = count / Product(others);
    }
  }

  // They may be no larger than what they update.
  void FitUpdates(const ir::Op& op) {
    for (const Link& link : LinksOf(op, main_)) {
      if (!link.has_one_size && link.axes.size() == 2)
        Fit(link.axes[1], std::min(SizeOf(link.axes[0]), SizeOf(link.axes[1])));
    }
    FitOperands(op);
  }

  void FitAttributes(ir::Op& op) {
    const Dims dims = DimsOf(op.operands[0]);
    ir::Attributes& attributes = op.attributes;
    for (const char* name : {"start_indices", "limit_indices", "slice_sizes"}) {
      if (attributes.Find(name) == nullptr) continue;
      Dims values = attributes.Integers(name);
      const int64_t room = name == std::string_view("start_indices") ? 1 : 0;
      for (size_t axis = 0; axis < std::min(values.size(), dims.size()); ++axis)
        values[axis] = std::min(values[axis], std::max<int64_t>(dims[axis] - room, 0));
      attributes.Set(name, Attribute::Integers(values));
    }
    if (op.kind == OpKind::kTopK && !dims.empty()) {
      attributes.Set("k", Attribute::Integer(std::min(attributes.Integer("k"), dims.back())));
    } else if (op.kind == OpKind::kFft && attributes.Text("fft_type") != "IRFFT") {
      const int64_t count =
          std::min(std::ssize(attributes.Integers("fft_length")), std::ssize(dims));
      attributes.Set("fft_length", Attribute::Integers({dims.end() - count, dims.end()}));
    } else if (op.kind == OpKind::kReshape) {
      FitReshape(op);
    } else if (op.kind == OpKind::kBroadcastInDim) {
      const Dims axes = attributes.Integers("broadcast_dimensions");
      for (size_t i = 0; i < axes.size(); ++i) {
        if (dims.at(i) != 1) DimsOf(op.results[0]).at(axes[i]) = dims[i];
      }
    } else if (op.kind == OpKind::kScatter || op.kind == OpKind::kDynamicUpdateSlice) {
      FitUpdates(op);
    } else if (op.kind == OpKind::kSelectAndScatter) {
      const Dims positions = ir::Window::Of(op).Positions(dims);
      for (int64_t axis = 0; axis < std::ssize(positions); ++axis)
        Fit({op.operands[1], axis}, positions[axis]);
    } else if (op.kind == OpKind::kConvolution) {
      const auto layout = ir::ConvolutionLayout::Of(attributes.Fields("dimension_numbers"));
      Fit({op.operands[1], layout.kernel.feature},
          dims.at(layout.input.feature) / attributes.Integer("feature_group_count"));
    }
  }

  ir::Function& main_;
  Leaves leaves_;
};

// Takes out of one op's attributes the axes that its operands and results are about to lose.
class AxisRemover {
 public:
  AxisRemover(ir::Op& op, const Axes& gone) : op_(op), attributes_(op.attributes), gone_(gone) {}

  void Run() {
    if (op_.kind >= OpKind::kAfterAll || op_.kind == OpKind::kConstant) return;
    const ValueId result = op_.results[0];
    if (op_.kind == OpKind::kIota) return RenumberOne("iota_dimension", result);
    const ValueId operand = op_.operands[0];
    if (op_.kind == OpKind::kConvolution) return RemoveFromConvolution();
    if (op_.kind == OpKind::kDotGeneral) return RemoveFromDot();
    if (op_.kind == OpKind::kGather)
      RemoveFromIndexing("dimension_numbers", op_.operands[1], result);
    if (op_.kind == OpKind::kScatter)
      RemoveFromIndexing("scatter_dimension_numbers", op_.operands[op_.results.size()],
                         op_.operands.back());
    RemoveEntries(Gone(operand));
    Renumber("dimensions", operand);
    Renumber("permutation", operand);
    Renumber("broadcast_dimensions", result);
    RenumberOne("feature_index", operand);
    if (attributes_.Integer("dimension", -1) >= 0) RenumberOne("dimension", operand);
    if (op_.kind != OpKind::kDynamicSlice && op_.kind != OpKind::kDynamicUpdateSlice) return;
    const int64_t first = op_.kind == OpKind::kDynamicSlice ? 1 : 2;
    for (const int64_t axis : Gone(operand))
      op_.operands.erase(op_.operands.begin() + first + axis);
  }

 private:
  // From the last to the first.
  Dims Gone(ValueId value) const {
    Dims axes;
    for (const Axis axis : gone_) {
      if (axis.value == value) axes.push_back(axis.axis);
    }
    std::ranges::sort(axes, std::greater());
    return axes;
  }

  Dims Renumbered(Dims axes, ValueId value) const {
    for (const int64_t gone : Gone(value)) {
      std::erase(axes, gone);
      for (int64_t& axis : axes) axis -= axis > gone ? 1 : 0;
    }
    return axes;
  }

  void Renumber(const char* name, ValueId value) {
    if (attributes_.Find(name) != nullptr)
      attributes_.Set(name, Attribute::Integers(Renumbered(attributes_.Integers(name), value)));
  }

  int64_t Kept(int64_t axis, ValueId value) const {
    const Dims kept = Renumbered({axis}, value);
    ir::Require(!kept.empty(), "the op needs the axis");
    return kept[0];
  }

  void RenumberOne(const char* name, ValueId value) {
    if (attributes_.Find(name) != nullptr)
      attributes_.Set(name, Attribute::Integer(Kept(attributes_.Integer(name), value)));
  }

  // From the attributes that have an entry for each axis.
  void RemoveEntries(const Dims& places) {
    for (const std::string_view name :
         {"edge_padding_low", "edge_padding_high", "interior_padding", "start_indices",
          "limit_indices", "strides", "slice_sizes", "window_dimensions", "window_strides",
          "base_dilations", "window_dilations", "lhs_dilation", "rhs_dilation", "window_reversal",
          "padding"}) {
      Dims values = attributes_.Integers(name, Dims());
      if (values.empty()) continue;
      const int64_t width = name == "padding" ? 2 : 1;
      for (const int64_t place : places)
        values.erase(values.begin() + width * place, values.begin() + width * (place + 1));
      attributes_.Set(
          name, width == 2 ? ir::PaddingAttribute(values)
                           : Attribute::Integers(values, name == "window_reversal" ? "i1" : "i64"));
    }
  }

  void RemoveFromDot() {
    const ir::DotAxes axes = ir::DotAxes::Of(op_);
    const ValueId lhs = op_.operands[0];
    const ValueId rhs = op_.operands[1];
    const ir::DotAxes fewer{Renumbered(axes.lhs_batch, lhs), Renumbered(axes.rhs_batch, rhs),
                            Renumbered(axes.lhs_contracting, lhs),
                            Renumbered(axes.rhs_contracting, rhs)};
    attributes_.Set("dot_dimension_numbers", fewer.ToAttribute());
  }

  void RemoveFromConvolution() {
    const auto layout = ir::ConvolutionLayout::Of(attributes_.Fields("dimension_numbers"));
    Dims places;
    for (auto i = std::ssize(layout.input.spatial); i-- > 0;) {
      if (ir::Contains(Gone(op_.operands[0]), layout.input.spatial[i])) places.push_back(i);
    }
    RemoveEntries(places);
    const auto fewer = [&](const ir::ConvolutionAxes& axes, ValueId value) {
      return ir::ConvolutionAxes{Kept(axes.batch, value), Kept(axes.feature, value),
                                 Renumbered(axes.spatial, value)};
    };
    const ir::ConvolutionLayout smaller{fewer(layout.input, op_.operands[0]),
                                        fewer(layout.kernel, op_.operands[1]),
                                        fewer(layout.output, op_.results[0])};
    attributes_.Set("dimension_numbers", smaller.ToAttribute());
  }

  void RemoveFromIndexing(const char* name, ValueId indices, ValueId slices) {
    const ir::IndexingAxes axes = ir::IndexingAxes::Of(op_);
    const ValueId operand = op_.operands[0];
    const ir::IndexingAxes fewer{
        Renumbered(axes.window, slices),         Renumbered(axes.collapsed, operand),
        Renumbered(axes.index_map, operand),     Renumbered(axes.operand_batch, operand),
        Renumbered(axes.indices_batch, indices), Kept(axes.index_vector, indices)};
    attributes_.Set(name, fewer.ToAttribute(op_.kind));
  }

  ir::Op& op_;
  ir::Attributes& attributes_;
  const Axes& gone_;
};

// The index vector loses its entries for axes that are to go. Those after one move to its front.
void DropIndices(ir::Op& op, const Axes& gone, Leaves& leaves) {
  ir::IndexingAxes axes = ir::IndexingAxes::Of(op);
  Dims& map = axes.index_map;
  for (const Axis axis : gone) {
    const auto entry = std::ranges::find(map, axis.axis);
    if (axis.value != op.operands[0] || entry == map.end()) continue;
    ir::Require(map.size() > 1, "the op needs an index");
    leaves.Resize({op.operands[op.results.size()], axes.index_vector}, entry - map.begin() + 1,
                  std::ssize(map) - 1);
    std::rotate(map.begin(), entry + 1, map.end());
    map.pop_back();
  }
  op.attributes.Set(op.kind == OpKind::kGather ? "dimension_numbers" : "scatter_dimension_numbers",
                    axes.ToAttribute(op.kind));
}

}  // namespace

std::vector<Axes> AxisSets(const Problem& problem, bool of_any_size) {
  const ir::Function& main = problem.main();
  std::map<Axis, Axis> parents;
  const auto root = [&](Axis axis) {
    while (parents.try_emplace(axis, axis).first->second != axis) axis = parents[axis];
    return axis;
  };
  const auto add = [&](const ValueIds& values) {
    for (const ValueId value : values) {
      for (int64_t axis = 0; axis < main.ArrayOf(value).rank(); ++axis) root({value, axis});
    }
  };
  add(main.body.parameters);
  ir::Walk(main.body, [&](const ir::Op& op) {
    add(op.results);
    for (const Link& link : LinksOf(op, main)) {
      for (size_t i = 1; (link.has_one_size || of_any_size) && i < link.axes.size(); ++i) {
        const Axis first = root(link.axes[0]);
        parents[root(link.axes[i])] = first;
      }
    }
  });
  std::map<Axis, Axes> sets;
  for (const auto& [axis, parent] : parents) sets[root(axis)].push_back(axis);
  std::vector<Axes> all;
  all.reserve(sets.size());
  for (auto& [first, axes] : sets) all.push_back(std::move(axes));
  return all;
}

Problem WithAxesCut(Problem problem, const Axes& axes, int64_t start, int64_t size) {
  Leaves leaves(problem);
  for (const Axis axis : axes) leaves.Resize(axis, start, size);
  return Refitted(std::move(problem));
}

Problem WithoutAxes(Problem problem, const Axes& axes) {
  Leaves leaves(problem);
  ir::Function& main = problem.module.functions[0];
  Change(main.body, [&](ir::Op& op) {
    if (op.kind == OpKind::kGather || op.kind == OpKind::kScatter) DropIndices(op, axes, leaves);
    AxisRemover(op, axes).Run();
  });
  // The sets are in order, so each value's later axes go first.
  std::for_each(axes.rbegin(), axes.rend(), [&](Axis axis) { leaves.Remove(axis); });
  return Refitted(std::move(problem));
}

Problem Refitted(Problem problem) {
  try {
    Refitter(problem).Run(problem.module.functions[0].body);
  } catch (const std::out_of_range&) {
    Invalid("the change leaves an op without an axis that it names");
  }
  return Tidied(std::move(problem));
}

}  // namespace assay::programs
