#include "assay/conformance/models/model.h"

#include <algorithm>
#include <set>
#include <utility>

#include "assay/conformance/programs/splice.h"
#include "assay/conformance/reference/scalar.h"
#include "assay/core/base/fail.h"
#include "assay/core/ir/chlo/composites.h"
#include "assay/core/ir/passes/inliner.h"
#include "assay/core/ir/rules/verifier.h"
#include "assay/core/ir/sharding/reader.h"

namespace assay::models {
namespace {

using ir::OpKind;
using programs::ValueIds;

size_t ArraysIn(const ir::Type& type) {
  size_t count = type.is_array() ? 1 : 0;
  for (const ir::Type& element : type.elements) count += ArraysIn(element);
  return count;
}

bool OnlyForwards(const ir::Op& op) {
  return ir::IsPlacement(op) || op.kind == OpKind::kTuple || op.kind == OpKind::kAfterAll ||
         op.kind == OpKind::kCreateToken;
}

// Replaces each value by the arrays in it. A token has none.
class Flattener {
 public:
  Flattener(const ir::Module& module, ir::Function& function)
      : module_(module), function_(function), arrays_(function.types.size()) {}

  void Flatten(ir::Region& region, ir::Location where) {
    region.parameters = Define(region.parameters, where);
    for (ir::Op& op : std::exchange(region.ops, {})) {
      if (op.kind == OpKind::kGetTupleElement) {
        arrays_[op.results[0]] = ElementOf(op.operands[0], op.attributes.Integer("index"));
      } else if (OnlyForwards(op)) {
        arrays_[op.results.at(0)] = Use(op.operands);
      } else {
        if (op.attributes.Has("block_scaling_config"))
          Unimplemented("{}a product with block scales cannot be judged",
                        module_.Prefix(op.location));
        op.operands = Use(op.operands);
        for (ir::Region& inner : op.regions) Flatten(inner, op.location);
        op.results = Define(op.results, op.location);
        region.ops.push_back(std::move(op));
      }
    }
    region.results = Use(region.results);
  }

 private:
  void AddArrays(const ir::Type& type, ValueIds& arrays) {
    if (type.is_array()) arrays.push_back(function_.NewValue(type));
    for (const ir::Type& element : type.elements) AddArrays(element, arrays);
  }

  ValueIds Define(const ValueIds& values, ir::Location where) {
    for (const ir::ValueId value : values) {
      const ir::Type type = function_.types[value];
      if (type.FindUnsized() != nullptr || type.is_quantized())
        Unimplemented("{}the type {} cannot be judged", module_.Prefix(where), type.ToString());
      if (type.is_array()) {
        arrays_[value] = {value};
      } else {
        AddArrays(type, arrays_[value]);
      }
    }
    return Use(values);
  }

  ValueIds Use(const ValueIds& values) const {
    ValueIds all;
    for (const ir::ValueId value : values) std::ranges::copy(arrays_[value], back_inserter(all));
    return all;
  }

  ValueIds ElementOf(ir::ValueId tuple, int64_t index) const {
    const ir::Types& elements = function_.types[tuple].elements;
    std::span<const ir::ValueId> rest = arrays_[tuple];
    for (int64_t i = 0; i < index; ++i) rest = rest.subspan(ArraysIn(elements[i]));
    rest = rest.first(ArraysIn(elements[index]));
    return {rest.begin(), rest.end()};
  }

  const ir::Module& module_;
  ir::Function& function_;
  std::vector<ValueIds> arrays_;
};

void ChangeOps(ir::Module& module, const std::function<void(ir::Op&)>& change) {
  for (ir::Function& function : module.functions) programs::Change(function.body, change);
}

HostArray InF64(const HostArray& array) { return Converted(array, ElementType::kF64); }

}  // namespace

Model Model::Of(const programs::Problem& problem) {
  Model model{problem.module};
  for (const HostArray& input : problem.inputs) model.inputs.push_back(Share(input));
  return model;
}

programs::Problem Model::ToProblem() const {
  programs::Problem problem{module};
  for (const SharedArray& input : inputs) problem.inputs.push_back(*input);
  return problem;
}

Model Prepared(const ir::Module& module, SharedArrays inputs) {
  Model model{module, std::move(inputs)};
  ir::UnwrapChlo(model.module);
  std::vector<ir::Function>& functions = model.module.functions;
  const auto entry = std::ranges::find(functions, module.Entry().name, &ir::Function::name);
  std::rotate(functions.begin(), entry, entry + 1);
  for (ir::Function& function : functions) {
    const size_t values = function.types.size();
    Flattener(module, function).Flatten(function.body, function.location);
    ir::RemoveDeadOps(function);
    if (function.types.size() == values) continue;
    function.parameter_attributes.clear();
    function.result_attributes.clear();
  }
  return model;
}

Model Inlined(const Model& model) {
  const auto is_call = [](const ir::Op& op, const ir::Function& /*caller*/) {
    return op.kind == OpKind::kCall;
  };
  Model flat = model;
  flat.module.functions[0] = ir::Inline(model.module, model.main(), is_call);
  ir::RemoveDeadOps(flat.module.functions[0]);
  return flat;
}

Model Returning(Model model, ValueIds values) {
  ir::Function& main = model.module.functions[0];
  main.body.results = std::move(values);
  main.parameter_attributes.clear();
  main.result_attributes.clear();
  ir::RemoveDeadOps(main);
  const ValueIds parameters = std::exchange(main.body.parameters, {});
  const SharedArrays inputs = std::exchange(model.inputs, {});
  const ValueIds outer = ir::UsedValues({.regions = {main.body}});
  const std::set<ir::ValueId> used(outer.begin(), outer.end());
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!used.contains(parameters[i])) continue;
    main.body.parameters.push_back(parameters[i]);
    model.inputs.push_back(inputs[i]);
  }
  return model;
}

Model Widened(Model model) {
  for (ir::Function& function : model.module.functions) {
    for (ir::Type& type : function.types) {
      if (IsFloat(type.array.element)) type.array.element = ElementType::kF64;
    }
  }
  ChangeOps(model.module, [](ir::Op& op) {
    if (op.kind != OpKind::kConstant) return;
    const ir::Dense dense = op.attributes.DenseArray("value");
    if (!IsFloat(dense.type.element)) return;
    op.attributes.Set(
        "value", dense.is_splat()
                     ? ir::Attribute::Splat({ElementType::kF64, dense.type.dims}, InF64(dense.data))
                     : ir::Attribute::Array(InF64(dense.data)));
  });
  ir::Verify(model.module);
  for (SharedArray& input : model.inputs) {
    if (IsFloat(input->element())) input = Share(InF64(*input));
  }
  return model;
}

HostArray Converted(const HostArray& array, ElementType type) {
  HostArray converted({type, array.dims()});
  for (int64_t i = 0, size = array.size(); i < size; ++i)
    reference::Write(converted, i, reference::Read(array, i));
  return converted;
}

Model AtHighestPrecision(Model model) {
  const ir::Attribute highest = ir::Attribute::Enum("precision", "HIGHEST");
  ChangeOps(model.module, [&](ir::Op& op) {
    if (!IsProduct(op.kind)) return;
    op.attributes.Take("algorithm");
    op.attributes.Set("precision_config", ir::Attribute::List({highest, highest}));
  });
  return model;
}

bool IsProduct(OpKind kind) {
  return kind == OpKind::kDotGeneral || kind == OpKind::kConvolution ||
         kind == OpKind::kDynamicConv;
}

bool RunsOtherOps(OpKind kind) {
  using enum OpKind;
  return kind == kWhile || kind == kIf || kind == kCase || kind == kCall || kind == kComposite;
}

}  // namespace assay::models
