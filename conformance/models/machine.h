// Where a model and its parts run.
#pragma once

#include <optional>
#include <string_view>

#include "assay/conformance/programs/examine/failure.h"
#include "assay/core/base/shared_array.h"

namespace assay::models {

using programs::Failure;

// It must survive whatever a program does to the plugin.
class Machine {
 public:
  struct Manner {
    // The user's time limit holds. Otherwise it may give up on a run that takes far longer than the
    // others have.
    bool is_patient = false;
    // The program, its inputs and its results are likely to be used again, and none is donated.
    bool recurs = false;
    bool is_spread = false;  // It is for several devices. The results are every version of them.
  };

  struct Execution {
    SharedArrays results;
    std::optional<Failure> failure;  // Any but a wrong result.
    bool has_run = true;             // Otherwise it was only compiled, and has no results.
  };

  virtual ~Machine() = default;

  virtual Execution Execute(std::string_view code, const SharedArrays& inputs, Manner manner) = 0;
  // The next run gets a new process.
  virtual void Restart() = 0;
};

}  // namespace assay::models
