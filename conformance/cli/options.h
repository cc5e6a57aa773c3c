// The command line, as data.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assay/conformance/runner/supervisor.h"

namespace assay::cli {

// The process's exit status.
enum class Exit { kPassed = 0, kBackendFailed = 1, kCouldNotRun = 2 };

struct SelectionFlags {
  std::string config_file;
  // Each is every use of its flag, so it is empty only if the flag was not given.
  std::vector<std::string> enable_backends;
  std::vector<std::string> disable_configs;
  std::vector<std::string> enable_configs;
  std::vector<std::string> configs;
  std::vector<std::string> plugins;
  std::vector<std::string> options;
  std::vector<std::string> env;
  std::string profile;
  std::string program_format;
};

struct CommandLine {
  std::vector<std::string> words;  // As they were typed, without the program's name.
  std::string command;
  SelectionFlags selection;
  runner::Settings settings;
  std::string out;

  bool explain = false;  // configs
  bool json = false;

  std::string program;  // run, cost and debug
  std::vector<std::string> inputs;

  std::vector<std::string> paths;  // check, merge, diff and verify; and certify's --cases
  bool allow_unsupported = false;

  std::vector<std::string> filters;  // check, certify and selftest
  std::string shard;

  std::vector<std::string> waivers;  // check and certify
  std::string write_waivers;
  bool resume = false;

  std::string level;  // certify and selftest
  std::vector<std::string> suites;
  bool list = false;

  std::string baseline;  // bench
  int64_t rounds = 5;

  std::string op;  // ulp
  std::string type = "f32";
  bool exhaustive = false;
  std::optional<int64_t> samples;
};

// What --timeout is when it is not given.
double DefaultTimeout(std::string_view command);

// The words of the same run, but for those that would make it write over what it has written.
std::vector<std::string> WordsToRepeat(const CommandLine& line);

// Gives nothing if it has dealt with --help or --version. Throws for bad usage.
std::optional<CommandLine> ParseCommandLine(int argc, char** argv);

}  // namespace assay::cli
