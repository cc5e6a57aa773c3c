// `run` and `cost`: giving one program to a backend.
#pragma once

#include <functional>
#include <string>

#include "assay/conformance/engine/conclusion.h"
#include "assay/conformance/engine/target.h"
#include "assay/conformance/engine/user_program.h"
#include "assay/conformance/runner/supervisor.h"

namespace assay::engine {

struct ProgramRequest {
  UserProgram program;
  SelectionFlags selection;
  runner::Settings settings;
};

// What a backend made of the program.
struct Answer {
  std::string config;  // Printable, and marked if it is emulated.
  size_t selected;     // How many configs were.
  size_t used;         // How many of those get the program.
  std::string text;    // The lines that say where the results are, or what they are.
};

struct ProgramObserver {
  std::function<void(const Answer&)> answered;
  std::function<void(const std::string& note)> noted;  // Of how the inputs were taken.
  std::function<void(const std::string& warning)> warned;
  std::function<void(const std::string& output)> plugin_wrote;
  std::function<void(const std::string& error)> failed;
};

// Configs that were all named each get the program. Otherwise one does: one that was named, or else
// of the earliest backend in --enable-backends.
Conclusion RunProgram(const ProgramRequest& request, const std::string& out,
                      const ProgramObserver& observer);
Conclusion CostProgram(const ProgramRequest& request, const ProgramObserver& observer);

}  // namespace assay::engine
