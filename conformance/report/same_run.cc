#include "assay/conformance/report/same_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "assay/core/base/text.h"

namespace assay::report {
namespace {

using Pairs = std::vector<Change>;  // Changed or not, with the likeliest cause of others first.
using State = Startup::State;

std::optional<Change> FirstChanged(const Pairs& pairs) {
  const auto found =
      std::ranges::find_if(pairs, [](const Change& pair) { return pair.first != pair.second; });
  return found == pairs.end() ? std::nullopt : std::optional(*found);
}

std::string YesOrNo(bool value) { return value ? "yes" : "no"; }

std::string NamesOfConfigs(const Report& report) {
  std::string names;
  for (const ConfigReport& config : report.configs)
    names += (names.empty() ? "" : " ") + Printable(config.name);
  return names;
}

// It says which device to use, or where files are: a search path, or one that `env` expands.
bool IsOfTheMachine(const std::string& variable, const Facts& environment) {
  return ChoosesDevice(variable) || variable.ends_with("PATH") ||
         std::ranges::any_of(environment, [&](const auto& other) {
           return other.second.find("${" + variable + "}") != std::string::npos ||
                  other.second.find("${" + variable + ":") != std::string::npos;
         });
}

Facts SetupOf(const ConfigReport& config, Joining joining) {
  Facts facts;
  for (const auto& [kind, values] : config.setup) {
    for (const auto& [name, value] : values) {
      if (joining == Joining::kResume || kind != "environment" || !IsOfTheMachine(name, values))
        facts[fmt::format("{} in {}", name, kind)] = value;
    }
  }
  return facts;
}

void AddSetups(const Facts& first, const Facts& second, Pairs& pairs) {
  const auto value_in = [](const Facts& facts, const std::string& name) {
    return facts.contains(name) ? facts.at(name) : "(not set)";
  };
  for (const Facts* const facts : {&first, &second}) {
    for (const auto& [name, value] : *facts)
      pairs.push_back({name, value_in(first, name), value_in(second, name)});
  }
}

void AddStartups(const ConfigReport& first, const ConfigReport& second, Joining joining,
                 Pairs& pairs) {
  if (!first.startup || !second.startup) return;
  const Startup& a = *first.startup;
  const Startup& b = *second.startup;
  // A crash at the start is that shard's result, and says nothing of what it would have run on.
  if (joining == Joining::kMerge && (a.state == State::kCrashed || b.state == State::kCrashed))
    return;
  pairs.push_back({"state", std::string(Name(a.state)), std::string(Name(b.state))});
  if (a.state != State::kReady) return;
  // Earlier versions made other digests.
  for (const auto& [name, digest] : first.identity) {
    if (second.identity.contains(name))
      pairs.push_back({name + " digest", digest, second.identity.at(name)});
  }
  const auto kind = [](const Startup& each) {
    return each.devices.empty() ? "" : each.devices[0].kind;
  };
  pairs.insert(
      pairs.end(),
      {{"program format", ProgramFormatOf(a), ProgramFormatOf(b), "; --program-format chooses it"},
       {"platform version", a.platform_version, b.platform_version},
       {"kind of device", kind(a), kind(b)},
       {"emulation", YesOrNo(first.IsEmulated()), YesOrNo(second.IsEmulated())}});
}

}  // namespace

std::optional<Change> FindChange(const Report& first, const Report& second, Joining joining) {
  Pairs pairs = {
      {"Assay's version", first.version, second.version},
      {"the command", first.command, second.command},
      {"the level", first.level, second.level},
      {"the seed", std::to_string(first.seed), std::to_string(second.seed)},
      {"whether unsupported fails", YesOrNo(first.unsupported_fails),
       YesOrNo(second.unsupported_fails)},
      {"whether it only compiles", YesOrNo(first.compile_only), YesOrNo(second.compile_only)},
      {"the digest of the cases", first.shard.cases_digest, second.shard.cases_digest,
       "; paths, suites or filters chose different cases"}};
  if (joining == Joining::kResume) {
    const auto text = [](const Shard& shard) {
      return fmt::format("{}/{}", shard.index, shard.count);
    };
    pairs.push_back({"the shard", text(first.shard), text(second.shard)});
    pairs.push_back({"the list of configs", NamesOfConfigs(first), NamesOfConfigs(second)});
  }
  return FirstChanged(pairs);
}

std::optional<Change> FindChange(const ConfigReport& first, const ConfigReport& second,
                                 Joining joining) {
  Pairs pairs = {
      {"backend", Printable(first.backend), Printable(second.backend)},
      {"use of the bridge", YesOrNo(first.compiler_only), YesOrNo(second.compiler_only)}};
  // Each machine may have a profile's file in a place of its own.
  if (joining == Joining::kResume)
    pairs.push_back({"profile", Printable(first.profile), Printable(second.profile)});
  pairs.push_back({"list of what the profile loosens", Join(first.loosened, "; "),
                   Join(second.loosened, "; ")});
  AddSetups(SetupOf(first, joining), SetupOf(second, joining), pairs);
  AddStartups(first, second, joining, pairs);
  std::optional<Change> change = FirstChanged(pairs);
  if (change) change->what = fmt::format("config {}'s {}", first.name, change->what);
  return change;
}

bool ChoosesDevice(std::string_view variable) {
  return variable.ends_with("_VISIBLE_DEVICES") || variable == "ZE_AFFINITY_MASK";
}

std::string ProgramFormatOf(const Startup& startup) {
  return startup.program_format.empty() ? "text" : startup.program_format;
}

}  // namespace assay::report
