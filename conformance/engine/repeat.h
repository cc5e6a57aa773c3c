// The commands with which a report says how to see a failure again.
#pragma once

#include <string>

#include "assay/conformance/engine/batch.h"

namespace assay::engine {

std::string RepeatCommand(const Batch& batch, const RunOptions& options, const Target& target,
                          const runner::Ending& ending);

// What follows "assay check FILE", for a shrunk program.
std::string ReproFlags(const Batch& batch, const runner::Settings& settings, const Target& target);

}  // namespace assay::engine
