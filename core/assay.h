// Everything that an application needs. What this header declares, directly or through its
// includes and outside namespace `internal`, is the stable API of assay::core.
#pragma once

// IWYU pragma: begin_exports
#include "assay/core/base/array.h"
#include "assay/core/base/error.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/warning.h"
#include "assay/core/runtime/runtime.h"
// IWYU pragma: end_exports
