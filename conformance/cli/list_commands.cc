// The commands that list what there is.
#include <algorithm>

#include "assay/conformance/cli/console.h"
#include "assay/conformance/cli/shared_flags.h"
#include "assay/conformance/engine/quiet_run.h"
#include "assay/conformance/engine/topology.h"
#include "assay/conformance/runner/process.h"
#include "assay/core/base/fail.h"
#include "assay/core/base/flags.h"
#include "assay/core/base/text.h"
#include "assay/core/config/describe.h"

namespace assay::cli {
namespace {

// A line for each kind of object: "PJRT_Event: Destroy IsReady Error Await OnReady".
std::string CallsByObject(const std::vector<std::string>& calls) {
  std::map<std::string, std::string> lines;
  for (const std::string& call : calls) {
    const size_t last = std::min(call.rfind('_'), call.size());
    lines[call.substr(0, last)] += " " + call.substr(std::min(last + 1, call.size()));
  }
  std::string text;
  for (const auto& [object, names] : lines) text += fmt::format("\n    {}:{}", object, names);
  return text;
}

void PrintDevices(const report::ConfigReport& config, const report::Startup& startup,
                  const engine::Topology& topology) {
  const std::string name = Printable(config.name) + (config.emulated ? " (emulated)" : "");
  if (startup.state == report::Startup::State::kReady) {
    fmt::print("{}: {}, PJRT {}\n", name, startup.plugin, startup.pjrt_version);
    fmt::print("{}", Indent(std::string(Trim(fmt::format("platform {} ({})", startup.platform,
                                                         startup.platform_version))),
                            "  "));
    for (const report::DeviceFacts& device : startup.devices) {
      const std::string place = topology.PlaceOf(device);
      fmt::print("  {}  {}  {}{}\n", device.name, device.type, device.kind,
                 place.empty() ? "" : "  (" + place + ")");
    }
    if (!startup.extensions.empty())
      fmt::print("  extensions: {}\n", Join(startup.extensions, ", "));
    fmt::print("  {}{}\n", Count(std::ssize(startup.calls), "call"), CallsByObject(startup.calls));
    for (const std::string& warning : startup.warnings) fmt::print("  warning: {}\n", warning);
  } else if (startup.state != report::Startup::State::kCrashed) {
    fmt::print("{}: unavailable ({}): {}\n", name, Name(startup.state), startup.cause);
  }
  for (const report::CaseResult& fault : config.cases)
    fmt::print("{}: {}:\n{}", name, Name(fault.status), Indent(fault.message, "  "));
}

class Configs final : public Command {
 public:
  explicit Configs(CLI::App& app) {
    AddSelection(app, selection_);
    app.add_flag("--explain", explain_, "Say why each config is in or out");
    app.add_flag("--json", json_, "Print every config, selected or not, as JSON");
  }

  Exit Run(const Words& /*typed*/) override {
    const auto [catalogue, choices] = engine::Choose(selection_);
    if (json_) {
      fmt::print("{}", DescribeAsJson(catalogue, choices));
      return Exit::kPassed;
    }
    size_t width = 0;
    for (const Choice& choice : choices) width = std::max(width, choice.config.name.size());
    for (const Choice& choice : choices) {
      const std::string name = Printable(choice.config.name);
      if (explain_) {
        fmt::print("{:<{}}  {:<3}  {}\n", name, width, choice.selected ? "in" : "out",
                   Printable(choice.reason));
      } else if (choice.selected) {
        fmt::print("{}\n", name);
      }
    }
    return Exit::kPassed;
  }

 private:
  engine::SelectionFlags selection_;
  bool explain_ = false;
  bool json_ = false;
};

class Devices final : public Command {
 public:
  explicit Devices(CLI::App& app) {
    // It is what repeats a failed start, with the flags of the run.
    AddDeviceSelection(app, selection_);
    AddTimeout(app, settings_);
  }

  Exit Run(const Words& /*typed*/) override {
    runner::CatchInterrupts();
    const std::vector<engine::Target> targets = engine::SelectTargets(selection_);
    const engine::Topology topology;
    const auto print = [&](const report::ConfigReport& config, const report::Startup& startup) {
      PrintDevices(config, startup, topology);
    };
    return Show(
        engine::Conclude(engine::RunQuietly({}, targets, settings_, engine::NoCases, print)));
  }

 private:
  engine::SelectionFlags selection_;
  runner::Settings settings_;
};

std::string_view TypeOf(const OptionValue& value) {
  if (std::holds_alternative<bool>(value)) return "bool";
  return std::holds_alternative<int64_t>(value) ? "integer" : "string";
}

std::string Shown(const OptionValue& value) {
  const auto* const text = std::get_if<std::string>(&value);
  return text != nullptr ? '"' + Printable(*text) + '"' : ToString(value);
}

std::string StateOf(const FlagInfo& flag) {
  const bool has_default = flag.default_value != OptionValue("");
  if (!flag.is_set) return has_default ? Shown(flag.value) : "unset";
  return Shown(flag.value) + (has_default ? ", in place of " + Shown(flag.default_value) : "");
}

class Flags final : public Command {
 public:
  Exit Run(const Words& /*typed*/) override {
    for (const FlagInfo& flag : ListFlags())
      fmt::print("{} ({}, {}): {}\n    {}.\n", flag.name, TypeOf(flag.value), flag.variable,
                 StateOf(flag), flag.help);
    return Exit::kPassed;
  }
};

}  // namespace

std::unique_ptr<Command> MakeConfigs(CLI::App& app) { return std::make_unique<Configs>(app); }
std::unique_ptr<Command> MakeDevices(CLI::App& app) { return std::make_unique<Devices>(app); }
std::unique_ptr<Command> MakeFlags(CLI::App& /*app*/) { return std::make_unique<Flags>(); }

}  // namespace assay::cli
