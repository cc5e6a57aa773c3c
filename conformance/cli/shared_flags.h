// The flags that several commands have. Each function is given where the value goes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "assay/conformance/cli/command.h"
#include "assay/conformance/engine/batch.h"
#include "assay/conformance/engine/user_program.h"

namespace assay::cli {

// A flag that may be repeated, and takes one word each time so that it never swallows a path.
void AddRepeated(CLI::App& app, const std::string& name, const std::string& value_name,
                 std::vector<std::string>& values, const std::string& help);

// A flag whose value is from 1 to `most`.
void AddCount(CLI::App& app, const std::string& name, int64_t most, const std::string& help,
              const std::function<void(int64_t)>& take);

void AddSelection(CLI::App& app, engine::SelectionFlags& flags);
// Those and --program-format, for a command that starts a device.
void AddDeviceSelection(CLI::App& app, engine::SelectionFlags& flags);

// The help of these two gives the value that they start with as the default.
void AddLevel(CLI::App& app, suite::Level& level, const std::string& help);
void AddSeconds(CLI::App& app, const std::string& name, const std::string& help, double& seconds);
void AddTimeout(CLI::App& app, runner::Settings& settings);

// --input and --convert-inputs.
void AddInputs(CLI::App& app, engine::UserProgram& program, const std::string& help);

void AddCompileOnly(CLI::App& app, std::optional<std::string>& topology);
void AddSeed(CLI::App& app, uint64_t& seed);
void AddOut(CLI::App& app, std::string& out);
void AddShard(CLI::App& app, std::string& shard);
void AddFilterAndList(CLI::App& app, std::vector<std::string>& filters, bool& list);
void AddWaivers(CLI::App& app, engine::RunOptions& options);
// Waivers, resuming, and limits on workers.
void AddLongRunFlags(CLI::App& app, engine::RunOptions& options);

// The words of the same run, but for those that would make it write over what it has written.
Words WordsToRepeat(const Words& typed);

}  // namespace assay::cli
