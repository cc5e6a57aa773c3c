// What the numerics cases are written in terms of.
#pragma once

#include "assay/conformance/programs/generate/inputs.h"
#include "assay/conformance/programs/judge/functions.h"
#include "assay/conformance/programs/judge/judges.h"
#include "assay/conformance/programs/judge/ulp.h"
#include "assay/conformance/suites/case.h"

namespace assay::suite {

using programs::Arrays;
using programs::EveryValue;
using programs::Inputs;
using programs::Problem;
using programs::Problems;
using programs::SpecialValues;
using programs::Trace;

using programs::ElementwiseProblem;
using programs::ExactProblem;
using programs::FftProblem;
using programs::NormwiseProblem;
using programs::ProductError;
using programs::ProductProblem;
using programs::QuantizedProblem;
using programs::SummationProblem;
using programs::WholeNumberProblem;

using programs::CaseName;
using programs::Corner;
using programs::CornerOf;
using programs::Corners;
using programs::IsComposed;
using programs::IsExact;
using programs::IsRealFunction;
using programs::IsSpecialFunction;
using programs::IsSpecified;
using programs::RequirementOf;

using programs::Deviation;
using programs::ElementError;
using programs::ElementFunction;
using programs::HowManyDiffer;
using programs::Scalars;
using programs::Tolerance;

}  // namespace assay::suite
