// From the selection flags to configs, and from what became of those to an exit status.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/cli/options.h"
#include "assay/conformance/report/report.h"
#include "assay/core/config/selection.h"

namespace assay::cli {

// Every config that the flags could have meant, selected or not, sorted by name.
struct Choices {
  Catalogue catalogue;  // Empty if the flags name only plugins.
  std::vector<Choice> configs;
};
Choices Choose(const SelectionFlags& flags);

struct Target {
  Choice choice;
  suite::Profile profile;
  std::vector<std::string> flags;  // The words that select just this config again.
  bool required = false;           // By ASSAY_REQUIRE_CONFIGS.
  bool is_plugin = false;          // It is from --plugin, and not from a catalogue.
};

// The selected configs. Throws if there are none, or a profile is bad.
std::vector<Target> SelectTargets(const SelectionFlags& flags);

// A report with an entry for each target, and no results.
report::Report PlanReport(const std::string& command, const std::vector<Target>& targets);

// Runs the cases and fills in `config`, for commands that show no progress and write no report.
void SuperviseQuietly(const Target& target, const suite::Cases& cases,
                      const runner::Settings& settings, report::ConfigReport& config);

// Prints to stderr why the run could not be done as asked, if it could not.
Exit Conclude(const report::Report& report);

void PrintError(const std::string& message);

// "assay", the words, and the flags that select the target.
std::string CommandFor(std::vector<std::string> words, const Target& target);

// The words as a shell needs them typed.
std::string ShellCommand(const std::vector<std::string>& words);

}  // namespace assay::cli
