#include "assay/core/ir/builder.h"

#include "assay/core/base/fail.h"
#include "assay/core/base/symbolic_dim.h"
#include "assay/core/ir/rules/type_rules.h"

namespace assay::ir {
namespace {

void Validate(const Type& type) {
  if (!IsSymbolic(type.array.dims)) type.array.Validate();
}

// Any other op on symbolic dimensions is taken at its word, until the program is made static.
Types ResultTypes(const Op& op, const Function& function, const Types& declared) {
  const auto is_symbolic = [](const Type& type) { return IsSymbolic(type.array.dims); };
  const bool symbolic =
      std::ranges::any_of(declared, is_symbolic) ||
      std::ranges::any_of(op.operands, [&](ValueId id) { return is_symbolic(function.types[id]); });
  if (!symbolic || OnlyCopiesDims(op.kind)) return InferResultTypes(op, function, declared);
  Require(!declared.empty(), "its result does not follow from symbolic dimensions");
  return declared;
}

}  // namespace

ArrayType Value::type() const { return builder->TypeOf(id).array; }

Builder::Builder() : function_{.name = "main"}, open_(1) {}

std::vector<ValueId> Builder::Ids(const Values& values) const {
  std::vector<ValueId> ids;
  ids.reserve(values.size());
  for (const Value& value : values) {
    if (value.builder != this) Invalid("a value from one builder was given to another");
    ids.push_back(value.id);
  }
  return ids;
}

Value Builder::Parameter(Type type, Attributes attributes) {
  Validate(type);
  function_.parameter_attributes.push_back(std::move(attributes));
  return {this, open_[0].parameters.emplace_back(function_.NewValue(std::move(type)))};
}

Values Builder::Emit(OpKind kind, const Values& operands, Attributes attributes,
                     const Types& declared, std::vector<Region> regions) {
  Op op{.kind = kind,
        .operands = Ids(operands),
        .attributes = std::move(attributes),
        .regions = std::move(regions),
        .location = location_};
  Values results;
  try {
    std::ranges::for_each(declared, Validate);
    for (Type& type : ResultTypes(op, function_, declared))
      results.push_back({this, function_.NewValue(std::move(type))});
  } catch (const Error& error) {
    Fail(error.code(), "{}: {}", op.name(), error.what());
  }
  op.results = Ids(results);
  open_.back().ops.push_back(std::move(op));
  return results;
}

Region Builder::MakeRegion(const Types& parameters, const RegionBody& body) {
  Values values;
  for (const Type& type : parameters) values.push_back({this, function_.NewValue(type)});
  open_.push_back({.parameters = Ids(values)});
  std::vector<ValueId> results;
  try {
    results = Ids(body(values));
  } catch (...) {
    open_.pop_back();
    throw;
  }
  Region region = std::move(open_.back());
  open_.pop_back();
  region.results = std::move(results);
  return region;
}

Value Builder::RegionParameter(Type type) {
  Validate(type);
  return {this, open_.back().parameters.emplace_back(function_.NewValue(std::move(type)))};
}

const Function& Builder::Link(const Module& callee) {
  for (const Function& function : callee.functions) {
    if (linked_names_.insert(function.name).second) linked_.functions.push_back(function);
  }
  for (const std::string& mesh : callee.meshes) {
    if (linked_names_.insert(mesh).second) linked_.meshes.push_back(mesh);
  }
  return callee.functions.back();
}

Values Builder::Call(const Module& callee, const Values& arguments) {
  const Function& entry = Link(callee);
  const Types wanted = entry.TypesOf(entry.body.parameters);
  if (const Types given = function_.TypesOf(Ids(arguments)); given != wanted)
    Invalid("the function takes {}, not {}", ToString(wanted), ToString(given));
  return Emit(OpKind::kCall, arguments, {{"callee", Attribute::Symbol(entry.name)}},
              entry.TypesOf(entry.body.results));
}

Module Builder::Finish(const Values& results) {
  function_.body = std::move(open_[0]);
  function_.body.results = Ids(results);
  Module module = std::move(linked_);
  module.functions.insert(module.functions.begin(), std::move(function_));
  return module;
}

}  // namespace assay::ir
