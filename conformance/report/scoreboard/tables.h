// A column's cases, counted by op, by type and by group, and its worst errors.
#pragma once

#include <array>
#include <map>
#include <set>
#include <span>
#include <string>

#include "assay/conformance/report/scoreboard/defects.h"

namespace assay::report::scoreboard {

// In place of a type, for an op within generated programs.
inline constexpr const char* kGenerated = "generated";

struct Cell {
  std::array<int64_t, kOutcomeCount> cases{};  // How many had each outcome.
  std::set<size_t> causes;                     // Places among the column's.
};

struct WorstCell {
  WorstError worst;
  bool flushed = false;
  bool kept = false;    // Both are false if no case saw a subnormal.
  bool failed = false;  // Some case that measured it gave a wrong result.
};

template <typename Value>
using ByOpAndType = std::map<std::string, std::map<std::string, Value>>;

// A case that several runs have counts once, with its gravest outcome.
struct Tables {
  static Tables Of(const Column& column, std::span<const KnownCause> causes);

  Cell all;  // Without the cases of `fuzz`, which lists only what fails.
  int64_t waived = 0;
  int64_t advisories = 0;
  ByOpAndType<Cell> ops;
  std::map<std::string, Cell> types;
  std::map<std::string, Cell> groups;  // The cases that have no place among `ops`.
  ByOpAndType<WorstCell> accuracy;
};

}  // namespace assay::report::scoreboard
