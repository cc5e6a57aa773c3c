#include "assay/core/ir/module.h"

#include <algorithm>
#include <unordered_set>

#include "assay/core/base/fail.h"

namespace assay::ir {
namespace {

// `seen` holds the values that are defined inside or are already listed.
void AddCaptures(const Region& region, std::unordered_set<ValueId>& seen,
                 std::vector<ValueId>& captures) {
  const auto use = [&](const std::vector<ValueId>& values) {
    for (const ValueId value : values) {
      if (seen.insert(value).second) captures.push_back(value);
    }
  };
  seen.insert(region.parameters.begin(), region.parameters.end());
  for (const Op& op : region.ops) {
    use(op.operands);
    for (const Region& inner : op.regions) AddCaptures(inner, seen, captures);
    seen.insert(op.results.begin(), op.results.end());
  }
  use(region.results);
}

}  // namespace

std::string_view Op::callee() const {
  if (kind == OpKind::kCall) return attributes.Text("callee");
  return kind == OpKind::kComposite ? attributes.Text("decomposition") : "";
}

ValueId Function::NewValue(Type type) {
  types.push_back(std::move(type));
  return static_cast<ValueId>(types.size() - 1);
}

Types Function::TypesOf(std::span<const ValueId> values) const {
  Types result;
  result.reserve(values.size());
  for (const ValueId value : values) result.push_back(types[value]);
  return result;
}

const Function* Module::Find(std::string_view function) const {
  const auto found = std::ranges::find(functions, function, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

const Function& Module::Entry() const {
  if (const Function* const main = Find("main")) return *main;
  if (functions.size() != 1) Invalid("{}the module has no function @main", Prefix({}));
  return functions[0];
}

std::string Module::Prefix(Location location) const {
  if (location.line == 0) return source.empty() ? "" : source + ": ";
  return fmt::format("{}{}{}:{}: ", source, source.empty() ? "" : ":", location.line,
                     location.column);
}

void Walk(const Region& region, const std::function<void(const Op&)>& visit) {
  for (const Op& op : region.ops) {
    visit(op);
    for (const Region& inner : op.regions) Walk(inner, visit);
  }
}

std::vector<ValueId> UsedValues(const Op& op) {
  std::vector<ValueId> used = op.operands;
  std::unordered_set<ValueId> seen;
  for (const Region& region : op.regions) AddCaptures(region, seen, used);
  return used;
}

}  // namespace assay::ir
