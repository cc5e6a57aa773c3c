// The regions that work on single elements. `inputs` give their types.
#pragma once

#include "assay/conformance/programs/generate/draft.h"

namespace assay::programs {

// A monoid, though not always one that commutes. Its types may be wider than the inputs'.
struct Reducer {
  ir::Region body;
  std::vector<reference::Scalar> identities;
};
Reducer DrawReducer(Draft& draft, const Values& inputs);

// For a scatter whose updates land apart: any function of the old element and the new.
ir::Region DrawUpdater(Draft& draft, const Values& inputs);

// Any function of one element of each input.
ir::Region DrawMapper(Draft& draft, const Values& inputs);

// An order, as sort takes it. Unless it is strict, it is as select_and_scatter takes it.
ir::Region DrawComparator(Draft& draft, const Values& inputs, bool is_strict);

}  // namespace assay::programs
