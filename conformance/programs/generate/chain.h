// Choosing which op comes next. Rewrites look for short chains, so those are favoured: an op after
// its own kind or its inverse, and movement into or out of an op that combines elements.
#pragma once

#include "assay/conformance/programs/generate/rules.h"

namespace assay::programs {

// The ops that undo this one, or that are known together with it.
std::vector<ir::OpKind> Counterparts(ir::OpKind op);

// Any rule, as likely as its weight says.
const Rule& AnyRule(Inputs& random);
// One that is likely to be of interest after `previous`.
const Rule& RuleAfter(Inputs& random, const Rule& previous);

// Applies the rule, with a few tries. There are no results if none worked.
Values Extend(Draft& draft, const Rule& rule, Value x);

// A few ops on `x`, whose result has the type of `x`.
Value GrowLike(Draft& draft, Value x);
// A few ops on scalars, whose result is a scalar.
Value GrowScalar(Draft& draft, const Values& parameters);

}  // namespace assay::programs
