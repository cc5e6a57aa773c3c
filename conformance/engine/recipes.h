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
suite::Case RunCase(const UserProgram& program, const std::string& out);
suite::Case CostCase(const UserProgram& program);
suite::Case ModelCase(const UserProgram& model, uint64_t seed, suite::Level level);
suite::Case UlpCase(const suite::Sweep& sweep);

suite::CaseTest* MakeFromRecipe(const std::vector<std::string>& recipe);

}  // namespace assay::engine
