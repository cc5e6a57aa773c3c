// Which array each of a program's arguments gets. docs/inputs.md has the rules.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/inputs/files/list.h"
#include "assay/conformance/inputs/input.h"

namespace assay::inputs {

struct Match {
  Inputs inputs;                   // One for each argument.
  std::vector<std::string> notes;  // What the user might not expect.
};

// Throws unless each argument of the module's entry gets one array, of a type that it admits. With
// `convert`, an array of another width is admitted too. Messages call the program `module.source`.
Match MatchArguments(const ir::Module& module, const Sources& sources, bool convert);

// Every array, for a program whose arguments are not known.
Inputs InOrder(const Sources& sources);

}  // namespace assay::inputs
