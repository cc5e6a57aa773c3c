// Conversions between Assay's types and PJRT's, for both sides of the ABI.
#pragma once

#include <pjrt_c_api.h>

#include <span>
#include <vector>

#include "assay/core/base/array_type.h"
#include "assay/core/base/for_harness.h"
#include "assay/core/base/option.h"

namespace assay {

ASSAY_FOR_HARNESS PJRT_Buffer_Type ToPjrt(ElementType type);
// The first minor version of PJRT that has the type, or INT_MAX if that is not known.
int PjrtVersionOf(ElementType type);
// Throws UNIMPLEMENTED for a type that Assay lacks.
ElementType FromPjrt(PJRT_Buffer_Type type);

// What stands for a token where there must be an array, as it does in JAX.
inline ArrayType TokenArrayType() { return {ElementType::kBool, {0}}; }

// The result points into `options`.
std::vector<PJRT_NamedValue> ToPjrt(const Options& options);
// Values of a kind that is newer than our header are left out.
Options FromPjrt(std::span<const PJRT_NamedValue> values);

}  // namespace assay
