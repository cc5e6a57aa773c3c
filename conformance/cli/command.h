// A command declares its flags, has the engine do the work, and prints.
#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "assay/conformance/engine/conclusion.h"
#include "assay/conformance/engine/shell.h"

namespace assay::cli {

using engine::Exit;
using engine::Words;

// The parser writes each flag's value into the command, so a command never moves.
class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  // `typed` is all the words but the program's name. Throws for what keeps it from running as
  // asked.
  virtual Exit Run(const Words& typed) = 0;
};

// Each of these adds the command's flags to its parser.
using CommandMaker = std::unique_ptr<Command>(CLI::App& app);

CommandMaker MakeCertify, MakeCheck, MakeCompare, MakeFuzz, MakeSelftest,
    MakeUlp;                                                      // case_commands.cc
CommandMaker MakeConfigs, MakeDevices, MakeFlags;                 // list_commands.cc
CommandMaker MakeCost, MakeRunProgram;                            // program_commands.cc
CommandMaker MakeDiff, MakeMerge, MakeScoreboard, MakeVerify;     // report_commands.cc
CommandMaker MakeBench, MakeDebug, MakeRecord, MakeRequirements;  // Each in a file of its own.

}  // namespace assay::cli
