// What `assay compare` records of each op of a model.
#pragma once

#include <string>
#include <string_view>

namespace assay::report {

struct OpRecord {
  enum class State { kRight, kUnjudged, kInexact, kWrong };

  std::string op;
  std::string type;
  std::string name;    // The exporter's.
  std::string source;  // The user's line, or else that of the program's text.
  State state = State::kRight;
  // Both are relative, and the largest of the op's runs: its own error, and how far the roundings
  // of the model so far may move its results.
  double error = 0;
  double spread = 0;
  std::string gives_first;  // "NaN" or "infinity", if the model's first arises here.
};

std::string_view Name(OpRecord::State state);

}  // namespace assay::report
