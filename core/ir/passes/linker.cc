#include "assay/core/ir/passes/linker.h"

#include <map>
#include <set>

#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"
#include "assay/core/ir/text/printer.h"

namespace assay::ir {
namespace {

class Renamer {
 public:
  explicit Renamer(const Module& module) : result_{.meshes = module.meshes} {
    for (const Function& function : module.functions) originals_[function.name] = &function;
    NewName(module.Entry());
  }

  Module Take() { return std::move(result_); }

 private:
  const std::string& NewName(const Function& original) {
    const auto [entry, is_new] = names_.try_emplace(original.name);
    std::string& name = entry->second;
    if (!is_new && name.empty()) Invalid("@{} refers to itself", original.name);
    if (!is_new) return name;
    // Donations and shardings mean something only on a program's own parameters.
    Module alone{.functions = {{"f", false, original.body, original.types, original.attributes}}};
    Function& function = alone.functions[0];
    Rename(function.body);
    name = function.name = fmt::format("f{:016x}", StableHash(Print(alone)));
    if (added_.insert(name).second) result_.functions.push_back(std::move(function));
    return name;
  }

  void Rename(Region& region) {
    for (Op& op : region.ops) {
      const Attributes before = op.attributes;
      for (auto [name, value] : before.entries()) {
        if (Rename(value)) op.attributes.Set(name, value);
      }
      for (Region& inner : op.regions) Rename(inner);
    }
  }

  bool Rename(Attribute& attribute) {
    bool changed = false;
    for (Attribute& item : attribute.items) changed |= Rename(item);
    if (attribute.kind != Attribute::Kind::kSymbol) return changed;
    const auto found = originals_.find(attribute.text);
    if (found != originals_.end()) attribute.text = NewName(*found->second);
    return found != originals_.end();
  }

  Module result_;
  std::map<std::string, const Function*> originals_;
  std::map<std::string, std::string> names_;
  std::set<std::string> added_;
};

}  // namespace

Module ForLinking(const Module& module) { return Renamer(module).Take(); }

}  // namespace assay::ir
