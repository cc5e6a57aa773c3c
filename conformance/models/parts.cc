#include "assay/conformance/models/parts.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "assay/conformance/programs/splice.h"
#include "assay/core/ir/build_ops.h"

namespace assay::models {
namespace {

using programs::ValueIds;

void AddCallees(const ir::Module& from, const ir::Region& region, std::vector<ir::Function>& to) {
  const auto add = [&](std::string_view name) {
    const ir::Function* const callee = from.Find(name);
    if (callee == nullptr || std::ranges::count(to, name, &ir::Function::name) > 0) return;
    to.push_back(*callee);
    AddCallees(from, callee->body, to);
  };
  ir::Walk(region, [&](const ir::Op& op) {
    if (!op.callee().empty()) add(op.callee());
    if (const ir::Attribute* const list = op.attributes.Find("called_computations")) {
      for (const ir::Attribute& symbol : list->items) add(symbol.text);
    }
  });
}

// Builds a new entry, which has only the values that it needs.
class Copier {
 public:
  Copier(const ir::Module& module, const ir::Function& function)
      : module_(module), function_(function) {}

  bool Has(ir::ValueId value) const { return copies_.contains(value); }

  ir::ValueId AddParameter(ir::ValueId value) {
    return main_.body.parameters.emplace_back(Define(value));
  }

  ir::ValueId Take(ir::ValueId value, const Given& given) {
    if (!given.is_constant) {
      inputs_.push_back(given.array);
      return AddParameter(value);
    }
    main_.body.ops.push_back({.kind = ir::OpKind::kConstant,
                              .results = {Define(value)},
                              .attributes = {{"value", ir::Attribute::Array(*given.array)}}});
    return copies_.at(value);
  }

  ir::Op& Add(const ir::Op& op) {
    Rename(main_.body.ops.emplace_back(op));
    return main_.body.ops.back();
  }

  Model Finish(ValueIds results) && {
    Use(results);
    main_.body.results = std::move(results);
    Model model{{.source = module_.source}, std::move(inputs_)};
    AddCallees(module_, main_.body, model.module.functions);
    model.module.functions.insert(model.module.functions.begin(), std::move(main_));
    return model;
  }

 private:
  ir::ValueId Define(ir::ValueId value) {
    return copies_[value] = main_.NewValue(function_.types[value]);
  }
  void Define(ValueIds& values) {
    for (ir::ValueId& value : values) value = Define(value);
  }
  void Use(ValueIds& values) const {
    for (ir::ValueId& value : values) value = copies_.at(value);
  }

  void Rename(ir::Op& op) {
    Use(op.operands);
    for (ir::Region& region : op.regions) {
      Define(region.parameters);
      for (ir::Op& inner : region.ops) Rename(inner);
      Use(region.results);
    }
    Define(op.results);
  }

  const ir::Module& module_;
  const ir::Function& function_;
  ir::Function main_{.name = "main"};
  SharedArrays inputs_;
  std::unordered_map<ir::ValueId, ir::ValueId> copies_;
};

ir::Values Spliced(ir::Builder& builder, const ir::Function& callee, const ir::Values& arguments) {
  ValueIds ids;
  for (const ir::Value argument : arguments) ids.push_back(argument.id);
  ir::Values results;
  for (const ir::ValueId id : programs::Splice(builder.function(), builder.region(), callee, ids))
    results.push_back({&builder, id});
  return results;
}

}  // namespace

Model OpAlone(const ir::Module& module, const ir::Function& function, const ir::Op& op,
              std::span<const Given> used) {
  Copier copier(module, function);
  const ValueIds values = ir::UsedValues(op);
  // A value that comes twice is taken twice, as the state of a loop that has run may differ.
  ValueIds taken;
  for (size_t i = 0; i < values.size(); ++i) taken.push_back(copier.Take(values[i], used[i]));
  taken.resize(op.operands.size());
  copier.Add(op).operands = taken;
  return std::move(copier).Finish(op.results);
}

Model RegionAlone(const ir::Module& module, const ir::Function& function, const ir::Region& region,
                  std::span<const Given> used) {
  Copier copier(module, function);
  ValueIds values = region.parameters;
  std::ranges::copy(ir::UsedValues({.regions = {region}}), std::back_inserter(values));
  for (size_t i = 0; i < values.size(); ++i) copier.Take(values[i], used[i]);
  for (const ir::Op& op : region.ops) copier.Add(op);
  return std::move(copier).Finish(region.results);
}

Model Enclosed(const Model& model, ir::OpKind kind) {
  ir::Builder builder;
  ir::Values arguments;
  for (const SharedArray& input : model.inputs)
    arguments.push_back(builder.Parameter(input->type()));
  const ir::Value one = builder.Parameter(ArrayType{ElementType::kI32, {}});
  const auto zeros = [&](const ir::Values& /*none*/) {
    ir::Values all;
    for (const ir::ValueId result : model.main().body.results)
      all.push_back(ir::Splat(builder, model.main().ArrayOf(result), 0));
    return all;
  };
  const auto body = [&](const ir::Values& /*none*/) {
    return Spliced(builder, model.main(), arguments);
  };
  ir::Values results;
  if (kind == ir::OpKind::kWhile) {
    results = Repeat(one, zeros({}),
                     [&](ir::Value /*step*/, const ir::Values& /*state*/) { return body({}); });
  } else if (kind == ir::OpKind::kIf) {
    const ir::Value is_one = Compare(one, "EQ", Like(one, 1));
    results = builder.Emit(kind, {is_one}, {}, {},
                           {builder.MakeRegion({}, body), builder.MakeRegion({}, zeros)});
  } else {
    results = builder.Emit(kind, {one}, {}, {},
                           {builder.MakeRegion({}, zeros), builder.MakeRegion({}, body)});
  }
  Model enclosed = model;
  enclosed.module.functions[0] = builder.Finish(results).functions[0];
  enclosed.inputs.push_back(Share(Array<int32_t>::Scalar(1)));
  return enclosed;
}

Cutter::Cutter(const Model& model)
    : model_(model), makers_(model.main().types.size()), uses_(makers_.size()) {
  for (const ir::Op& op : model.ops()) {
    for (const ir::ValueId value : ir::UsedValues(op)) ++uses_[value];
    for (const ir::ValueId value : op.results) makers_[value] = &op;
  }
  for (const ir::ValueId value : model.main().body.results) ++uses_[value];
}

Part Cutter::Cut(std::span<const size_t> ops) const {
  Copier copier(model_.module, model_.main());
  Part part;
  std::unordered_map<ir::ValueId, int64_t> own_uses;
  for (const size_t place : ops) {
    const ir::Op& op = model_.ops()[place];
    if (op.kind == ir::OpKind::kConstant) continue;
    for (const ir::ValueId value : ir::UsedValues(op)) {
      ++own_uses[value];
      if (copier.Has(value)) continue;
      if (makers_[value] != nullptr && makers_[value]->kind == ir::OpKind::kConstant) {
        copier.Add(*makers_[value]);
      } else {
        copier.AddParameter(part.inputs.emplace_back(value));
      }
    }
    copier.Add(op);
    std::ranges::copy(op.results, std::back_inserter(part.outputs));
  }
  std::erase_if(part.outputs, [&](ir::ValueId value) { return own_uses[value] == uses_[value]; });
  part.module = std::move(copier).Finish(part.outputs).module;
  return part;
}

std::vector<ValueIds> LastUses(const ir::Region& region) {
  std::unordered_set<ir::ValueId> own(region.parameters.begin(), region.parameters.end());
  for (const ir::Op& op : region.ops) own.insert(op.results.begin(), op.results.end());
  for (const ir::ValueId value : region.results) own.erase(value);
  std::vector<ValueIds> last(region.ops.size());
  for (size_t place = last.size(); place-- > 0;) {
    ValueIds values = ir::UsedValues(region.ops[place]);
    std::ranges::copy(region.ops[place].results, std::back_inserter(values));
    for (const ir::ValueId value : values) {
      if (own.erase(value) > 0) last[place].push_back(value);
    }
  }
  return last;
}

}  // namespace assay::models
