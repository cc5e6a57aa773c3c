// Each command throws for what keeps it from running as asked.
#pragma once

#include "assay/conformance/cli/options.h"

namespace assay::cli {

// list_commands.cc
Exit Configs(const CommandLine& line);
Exit Devices(const CommandLine& line);
Exit Flags(const CommandLine& line);

// program_commands.cc
Exit Run(const CommandLine& line);
Exit Cost(const CommandLine& line);

// case_commands.cc
Exit Check(const CommandLine& line);
Exit Certify(const CommandLine& line);

// report_commands.cc
Exit Diff(const CommandLine& line);
Exit Verify(const CommandLine& line);

// Each in a file of its own.
Exit Bench(const CommandLine& line);
Exit Debug(const CommandLine& line);
Exit ListRequirements(const CommandLine& line);
Exit Merge(const CommandLine& line);
Exit Selftest(const CommandLine& line);
Exit Ulp(const CommandLine& line);

}  // namespace assay::cli
