#pragma once

#include <string>
#include <vector>

#include "assay/core/ir/module.h"
#include "assay/core/trace/tensor.h"

namespace assay::internal {

// Records a call of a symbolic module, with arguments that are symbolic too, so that it cannot yet
// be made static. Each symbolic dimension of a result gets a name of its own.
std::vector<Tensor> CallSymbolic(const ir::Module& module, const std::vector<Tensor>& arguments,
                                 const std::string& name);

}  // namespace assay::internal
