// Everything that an application needs. What this header declares, directly or through its
// includes and outside namespace `internal`, is the stable API of assay::core.
#pragma once

// IWYU pragma: begin_exports
#include "assay/core/base/array.h"
#include "assay/core/base/error.h"
#include "assay/core/base/flags.h"
#include "assay/core/base/npy.h"
#include "assay/core/base/warning.h"
#include "assay/core/runtime/dlpack.h"
#include "assay/core/runtime/grid_executable.h"
#include "assay/core/runtime/runtime.h"
#include "assay/core/runtime/sharded_array.h"
#include "assay/core/sparse/ops.h"
#include "assay/core/trace/control.h"
#include "assay/core/trace/jit.h"
#include "assay/core/trace/ops.h"
#include "assay/core/trace/random.h"
// IWYU pragma: end_exports
