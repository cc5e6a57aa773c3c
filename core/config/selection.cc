#include "assay/core/config/selection.h"

#include <algorithm>

#include "assay/core/base/declare_flag.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/text.h"

namespace assay {
namespace {

ASSAY_FLAG(std::string, kEnableBackends, "enable_backends", "",
           "The backends whose configs are selected. Unset is the catalogue's list; empty is none");
ASSAY_FLAG(std::string, kDisableConfigs, "disable_configs", "", "Configs that are then removed");
ASSAY_FLAG(std::string, kEnableConfigs, "enable_configs", "", "Configs that are then added");
ASSAY_FLAG(std::string, kRequireConfigs, "require_configs", "",
           "Configs whose absence fails a test or a command");

NameList MakeList(const std::vector<std::string>& names, const std::string& place) {
  NameList list{.place = place};
  for (const std::string& name : names) list.entries.push_back({name, place});
  return list;
}

std::optional<NameList> FirstOf(const std::optional<std::vector<std::string>>& caller,
                                const Flag<std::string>& flag,
                                const std::optional<NameList>& file) {
  if (caller) return MakeList(*caller, std::string(flag.name));
  if (const auto value = flag.IfSet()) return MakeList(SplitList(*value), flag.Source());
  return file;
}

bool Has(const NameList& list, const std::string& name) {
  return std::ranges::find(list.entries, name, &NameList::Entry::name) != list.entries.end();
}

}  // namespace

std::vector<Choice> Select(const Catalogue& catalogue, const Selection& selection) {
  const std::optional<NameList> backends =
      FirstOf(selection.enable_backends, kEnableBackends, catalogue.enable_backends);
  const NameList disabled =
      FirstOf(selection.disable_configs, kDisableConfigs, catalogue.disable_configs)
          .value_or(NameList());
  const NameList enabled =
      FirstOf(selection.enable_configs, kEnableConfigs, catalogue.enable_configs)
          .value_or(NameList());
  if (backends) {
    for (const NameList::Entry& entry : backends->entries) catalogue.RequireBackend(entry);
  }
  for (const NameList::Entry& entry : disabled.entries) catalogue.RequireConfig(entry);
  for (const NameList::Entry& entry : enabled.entries) catalogue.RequireConfig(entry);

  std::vector<Choice> choices;
  for (const auto& [name, config] : catalogue.configs) {
    Choice choice{.config = config,
                  .named = Has(enabled, name),
                  .backend_named = backends && Has(*backends, config.backend)};
    if (choice.named) {
      choice.selected = true;
      choice.reason = fmt::format("added by {}", enabled.place);
    } else if (Has(disabled, name)) {
      choice.reason = fmt::format("removed by {}", disabled.place);
    } else if (backends && !choice.backend_named) {
      choice.reason = fmt::format("its backend {} is not in {}", config.backend, backends->place);
    } else if (config.opt_in) {
      choice.reason = "it is opt_in, and enable_configs does not name it";
    } else {
      choice.selected = true;
      choice.reason = backends
                          ? fmt::format("its backend {} is in {}", config.backend, backends->place)
                          : "enable_backends is unset, which means every backend";
    }
    choices.push_back(std::move(choice));
  }
  return choices;
}

std::vector<Choice> SelectExactly(const Catalogue& catalogue,
                                  const std::vector<std::string>& names) {
  const NameList list = MakeList(names, "--config");
  for (const NameList::Entry& entry : list.entries) catalogue.RequireConfig(entry);
  std::vector<Choice> choices;
  for (const auto& [name, config] : catalogue.configs) {
    const bool named = Has(list, name);
    choices.push_back({.config = config,
                       .selected = named,
                       .named = named,
                       .reason = named ? "named by --config" : "not named by --config"});
  }
  return choices;
}

Choice Narrow(Catalogue catalogue, const std::string& config) {
  catalogue.enable_backends = catalogue.disable_configs = catalogue.enable_configs = std::nullopt;
  catalogue.configs.at(config).opt_in = false;
  const std::vector<Choice> choices = Select(catalogue, {});
  return *std::ranges::find(choices, config, [](const Choice& each) { return each.config.name; });
}

std::set<std::string> RequiredConfigs(const Catalogue& catalogue) {
  std::set<std::string> names;
  for (const std::string& name : SplitList(kRequireConfigs.Get())) {
    catalogue.RequireConfig({name, kRequireConfigs.Source()});
    names.insert(name);
  }
  return names;
}

}  // namespace assay
