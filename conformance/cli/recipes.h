// The cases that `run` and `check` make from a user's files. The supervisor writes a recipe, and
// the worker makes the test from it.
#pragma once

#include <string>
#include <vector>

#include "assay/conformance/check/files.h"
#include "assay/conformance/suites/case.h"

namespace assay::cli {

suite::Case CheckCase(const check::FileTest& test);
suite::Case RunCase(const std::string& program, const std::vector<std::string>& inputs,
                    const std::string& out);

suite::CaseTest* MakeFromRecipe(const std::vector<std::string>& recipe);

}  // namespace assay::cli
