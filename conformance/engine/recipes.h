// The cases that commands make from a user's words. The supervisor writes a recipe,
// and the worker makes the test from it.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/check/files.h"
#include "assay/conformance/engine/user_program.h"
#include "assay/conformance/suites/numerics/sweep/sweep.h"

namespace assay::engine {

suite::Case CheckCase(const check::FileTest& test);
// With `specialize`, the program is first made static for the inputs' types.
suite::Case RunCase(const UserProgram& program, bool specialize, const std::string& out);
suite::Case CostCase(const UserProgram& program, bool specialize);
suite::Case UlpCase(const suite::Sweep& sweep);

suite::CaseTest* MakeFromRecipe(const std::vector<std::string>& recipe);

}  // namespace assay::engine
