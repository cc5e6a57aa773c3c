// Generated programs for several devices. Each starts as one for a single device, and then gets
// either shardings, which must change no result, or collectives between processes with different
// data.
#pragma once

#include <optional>
#include <vector>

#include "assay/conformance/programs/generate/generate.h"
#include "assay/conformance/programs/generate/meshes.h"
#include "assay/core/ir/collectives.h"

namespace assay::programs {

// Programs with the same one can share a module.
struct Spread {
  // Of either kind, for at most this many devices, which must be at least 2.
  static Spread Draw(Inputs& random, int64_t devices);

  std::optional<NamedMesh> mesh;         // For shardings.
  ir::Grid grid;                         // For collectives, if there is no mesh.
  std::optional<ir::OpKind> collective;  // The only one to use.
};

// Tries until it has a program, as Generate does.
Candidate GenerateSpread(Inputs& random, const Spread& spread, Wish wish = {});

// `inputs` has those of each process, and the program has one array of them all for each. So too
// for the results.
Problem InEachProcess(const ir::Grid& grid, const std::vector<Arrays>& inputs,
                      const std::function<ir::Values(ir::Builder&, const ir::Values&)>& body);

}  // namespace assay::programs
