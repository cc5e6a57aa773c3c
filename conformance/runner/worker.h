#pragma once

#include <functional>

#include "assay/conformance/runner/protocol.h"
#include "assay/conformance/suites/case.h"

namespace assay::runner {

// Makes the test of a case that has a recipe.
using RecipeMaker = std::function<suite::CaseTest*(const std::vector<std::string>& recipe)>;

// The main function of a worker: the only kind of process in which Assay's commands load a plugin.
// It takes a job from its supervisor, and runs the job's cases as GoogleTest tests.
int RunWorker(const RecipeMaker& make_from_recipe);

// Does a job in this process. `tell` gets each message, and gives what has been written since the
// last.
using Tell = std::function<std::string(const WorkerMessage&)>;
int RunJob(const Job& job, const RecipeMaker& make_from_recipe, const Tell& tell);

}  // namespace assay::runner
