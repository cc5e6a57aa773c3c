// The size and type of the arrays that most async cases pass about.
#pragma once

#include "assay/core/base/array_type.h"

namespace assay::suite {

inline constexpr int64_t kSize = 1024;
inline const ArrayType kType{ElementType::kF32, {kSize}};

}  // namespace assay::suite
