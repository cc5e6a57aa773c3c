// Which runs are of one backend, and what tells the backends apart.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "assay/conformance/report/scoreboard/sources.h"

namespace assay::report::scoreboard {

// One config of one report. It points into the sources, which must outlive it.
struct Run {
  const Source* source;
  const ConfigReport* config;
};

// Runs share a column if they agree in all of this. What a report does not say is empty.
struct Identity {
  bool operator==(const Identity&) const = default;

  std::string name;
  std::string version;
  std::string device_kind;
  std::string machine;
  std::string options;  // For creating the client and for compiling.
  bool emulated = false;
  bool compile_only = false;
  bool compiler_only = false;
  bool started = false;
};

struct Column {
  std::string Label() const { return variant.empty() ? id.name : id.name + " (" + variant + ")"; }

  Identity id;
  std::string variant;  // What tells it from the other columns of its name, if there are any.
  std::vector<Run> runs;
};

// In the order of the sources.
std::vector<Column> FindColumns(std::span<const Source> sources);

// Sentences on why the columns' counts cannot be compared as they stand.
std::vector<std::string> FindCaveats(std::span<const Column> columns);

}  // namespace assay::report::scoreboard
