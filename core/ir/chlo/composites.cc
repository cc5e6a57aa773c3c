#include "assay/core/ir/chlo/composites.h"

#include <algorithm>
#include <map>
#include <set>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/chlo/formulas.h"
#include "assay/core/ir/text/printer.h"

namespace assay::ir {
namespace {

constexpr int64_t kCompositeVersion = 1;

bool IsChlo(OpKind kind) { return Info(kind).name.starts_with("chlo."); }

void ForEachOp(Region& region, const std::function<void(Op&)>& visit) {
  for (Op& op : region.ops) {
    visit(op);
    for (Region& inner : op.regions) ForEachOp(inner, visit);
  }
}

// Those that are the op's own, and not some dialect's notes on it.
bool IsInherent(const NamedAttribute& entry) { return entry.name.find('.') == std::string::npos; }

bool IsKeyword(OpKind kind, std::string_view name) {
  return std::ranges::any_of(SplitList(Info(kind).keywords),
                             [&](const std::string& pair) { return Split(pair, '=')[1] == name; });
}

// The op that a composite names, unless it has a form that Assay does not know.
std::optional<OpKind> WrappedKind(const Op& op) {
  if (op.kind != OpKind::kComposite) return std::nullopt;
  const OpKind kind = FindOp(op.attributes.Text("name"));
  if (!IsChlo(kind) || op.attributes.Integer("version", 0) != kCompositeVersion ||
      std::ssize(op.operands) != Info(kind).operands || !op.regions.empty())
    return std::nullopt;
  if (const Attribute* const inner = op.attributes.Find("composite_attributes")) {
    for (const NamedAttribute& entry : inner->fields.entries()) {
      if (IsInherent(entry) && !IsKeyword(kind, entry.name)) return std::nullopt;
    }
  }
  return kind;
}

void EraseSymbols(const Attribute& attribute, std::set<std::string>& names) {
  if (attribute.kind == Attribute::Kind::kSymbol) names.erase(attribute.text);
  for (const Attribute& item : attribute.items) EraseSymbols(item, names);
  for (const NamedAttribute& field : attribute.fields.entries()) EraseSymbols(field.value, names);
}

Function Decomposition(const Op& op, const Types& operand_types) {
  Builder builder;
  builder.set_location(op.location);
  Values operands;
  for (const Type& type : operand_types) {
    if (!type.is_array()) Unimplemented("{} has no formula for a {}", op.name(), type.ToString());
    operands.push_back(builder.Parameter(type));
  }
  Function function =
      std::move(builder.Finish(ChloFormula(op.kind, operands, op.attributes)).functions[0]);
  function.is_public = false;
  return function;
}

}  // namespace

void WrapChlo(Module& module) {
  std::map<std::string, Function> decompositions;  // By the op, its attributes and its types.
  int64_t next_number = 0;
  for (Function& function : module.functions) {
    ForEachOp(function.body, [&](Op& op) {
      if (!IsChlo(op.kind)) return;
      Attribute inner{.kind = Attribute::Kind::kDictionary};
      for (const NamedAttribute& entry : op.attributes.entries()) {
        if (IsKeyword(op.kind, entry.name)) inner.fields.Set(entry.name, entry.value);
      }
      const Types types = function.TypesOf(op.operands);
      const auto [found, is_new] =
          decompositions.try_emplace(std::string(op.name()) + Print(inner) + ToString(types));
      Function& decomposition = found->second;
      if (is_new) {
        decomposition = Decomposition(op, types);
        do {
          decomposition.name = fmt::format("{}.impl_{}", op.name(), next_number++);
        } while (module.Find(decomposition.name) != nullptr);
      }
      for (const NamedAttribute& entry : inner.fields.entries()) op.attributes.Take(entry.name);
      op.attributes.Set("name", Attribute::String(std::string(op.name())));
      op.attributes.Set("version", Attribute::Integer(kCompositeVersion, "i32"));
      op.attributes.Set("decomposition", Attribute::Symbol(decomposition.name));
      op.attributes.Set("composite_attributes", std::move(inner));
      op.kind = OpKind::kComposite;
    });
  }
  for (auto& [key, function] : decompositions) module.functions.push_back(std::move(function));
}

void UnwrapChlo(Module& module) {
  std::set<std::string> unused;
  for (Function& function : module.functions) {
    ForEachOp(function.body, [&](Op& op) {
      const std::optional<OpKind> kind = WrappedKind(op);
      if (!kind) return;
      unused.emplace(op.callee());
      const Attribute inner = op.attributes.Take("composite_attributes").value_or(Attribute());
      for (const char* const name : {"name", "version", "decomposition"}) op.attributes.Take(name);
      for (const NamedAttribute& entry : inner.fields.entries())
        op.attributes.Set(entry.name, entry.value);
      op.kind = *kind;
    });
  }
  if (unused.empty()) return;
  for (const Function& function : module.functions) {
    Walk(function.body, [&](const Op& op) {
      for (const NamedAttribute& entry : op.attributes.entries()) EraseSymbols(entry.value, unused);
    });
  }
  std::erase_if(module.functions, [&](const Function& function) {
    return !function.is_public && unused.contains(function.name);
  });
}

}  // namespace assay::ir
