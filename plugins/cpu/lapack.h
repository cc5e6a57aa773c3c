// The custom calls by which JAX asks a platform called "cpu" for SVD, eigenvalues and their kin.
// The plainer factorizations are not here: the shared compiler expands those, for every backend.
#pragma once

namespace assay::cpu {

void RegisterLapack();

}  // namespace assay::cpu
