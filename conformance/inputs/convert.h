// Changing the width of an array's elements, when the user has asked for that.
#pragma once

#include "assay/core/base/array.h"

namespace assay::inputs {

// Whether both are floats, both integers or both complex.
bool CanConvert(ElementType from, ElementType to);

// Floats round to nearest. Throws if an element is beyond the range of `to`.
HostArray Convert(const HostArray& array, ElementType to);

// Whether it holds no infinity and no NaN.
bool IsFinite(const HostArray& array);

}  // namespace assay::inputs
