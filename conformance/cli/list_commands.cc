#include <algorithm>

#include "assay/conformance/cli/commands.h"
#include "assay/conformance/cli/targets.h"
#include "assay/conformance/cli/topology.h"
#include "assay/conformance/report/console.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/flags.h"
#include "assay/core/base/text.h"
#include "assay/core/config/describe.h"

namespace assay::cli {
namespace {

void PrintDevices(const report::ConfigReport& config, const report::Startup& startup,
                  const Topology& topology) {
  const std::string name = Printable(config.name) + (config.emulated ? " (emulated)" : "");
  if (startup.state == report::Startup::State::kReady) {
    fmt::print("{}: {}, PJRT {}\n", name, startup.plugin, startup.pjrt_version);
    fmt::print("{}",
               report::Indent(std::string(Trim(fmt::format("platform {} ({})", startup.platform,
                                                           startup.platform_version))),
                              "  "));
    for (const report::DeviceFacts& device : startup.devices) {
      const std::string place = topology.PlaceOf(device);
      fmt::print("  {}  {}  {}{}\n", device.name, device.type, device.kind,
                 place.empty() ? "" : "  (" + place + ")");
    }
    for (const std::string& warning : startup.warnings) fmt::print("  warning: {}\n", warning);
  } else if (startup.state != report::Startup::State::kCrashed) {
    fmt::print("{}: unavailable ({}): {}\n", name, Name(startup.state), startup.cause);
  }
  for (const report::CaseResult& fault : config.cases)
    fmt::print("{}: {}:\n{}", name, Name(fault.status), report::Indent(fault.message, "  "));
}

}  // namespace

Exit Configs(const CommandLine& line) {
  const auto [catalogue, choices] = Choose(line.selection);
  if (line.json) {
    fmt::print("{}", DescribeAsJson(catalogue, choices));
    return Exit::kPassed;
  }
  size_t width = 0;
  for (const Choice& choice : choices) width = std::max(width, choice.config.name.size());
  for (const Choice& choice : choices) {
    const std::string name = Printable(choice.config.name);
    if (line.explain) {
      fmt::print("{:<{}}  {:<3}  {}\n", name, width, choice.selected ? "in" : "out",
                 Printable(choice.reason));
    } else if (choice.selected) {
      fmt::print("{}\n", name);
    }
  }
  return Exit::kPassed;
}

Exit Flags(const CommandLine& /*line*/) {
  const auto show = [](const OptionValue& value) {
    const auto* const text = std::get_if<std::string>(&value);
    return text != nullptr ? '"' + Printable(*text) + '"' : ToString(value);
  };
  for (const FlagInfo& flag : ListFlags()) {
    const std::string_view type = std::holds_alternative<bool>(flag.value)      ? "bool"
                                  : std::holds_alternative<int64_t>(flag.value) ? "integer"
                                                                                : "string";
    const bool has_default = flag.default_value != OptionValue("");
    fmt::print("{} ({}, {}): {}\n    {}.\n", flag.name, type, flag.variable,
               !flag.is_set ? (has_default ? show(flag.value) : "unset")
                            : show(flag.value) +
                                  (has_default ? ", in place of " + show(flag.default_value) : ""),
               flag.help);
  }
  return Exit::kPassed;
}

Exit Devices(const CommandLine& line) {
  const std::vector<Target> targets = SelectTargets(line.selection);
  report::Report report = PlanReport(line.command, targets);
  const Topology topology;
  for (size_t i = 0; i < targets.size(); ++i) {
    report::ConfigReport& config = report.configs[i];
    SuperviseQuietly(targets[i], {}, line.settings, config);
    if (!config.finished || !config.startup) break;
    PrintDevices(config, *config.startup, topology);
  }
  return Conclude(report);
}

}  // namespace assay::cli
