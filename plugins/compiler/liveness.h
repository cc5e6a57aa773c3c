#pragma once

#include "assay/plugins/compiler/plan.h"

namespace assay::compiler {

// Empties each slot right after its last use. Besides freeing memory early, this is what lets an
// update happen in place: MakeWritable finds that nothing else refers to the memory.
void ReleaseDeadSlots(Plan& plan);

}  // namespace assay::compiler
