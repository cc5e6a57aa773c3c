// The cases that commands make from a user's words. The supervisor writes a recipe,
// and the worker makes the test from it.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/check/files.h"
#include "assay/conformance/suites/numerics/sweep/sweep.h"

namespace assay::cli {

suite::Case CheckCase(const check::FileTest& test);
// With `specialize`, the program is first made static for the inputs' types.
suite::Case RunCase(const std::string& program, const std::vector<std::string>& inputs,
                    bool specialize, const std::string& out);
suite::Case CostCase(const std::string& program, const std::vector<std::string>& inputs,
                     bool specialize);
suite::Case UlpCase(const suite::Sweep& sweep);

suite::CaseTest* MakeFromRecipe(const std::vector<std::string>& recipe);

}  // namespace assay::cli
