#pragma once

#include <cstdlib>
#include <vector>

#include "assay/core/runtime/handles.h"

namespace assay::testing_support {

// The least that any host must do to launch: one call to run, and one to drop each old output. It
// is the peer that core's own launches are measured against. What it is given must outlive it.
class BareLaunch {
 public:
  BareLaunch(const Executable& executable, const std::vector<Buffer>& arguments)
      : handle_(*internal::Access::Handle(executable)),
        table_(handle_.api().table()),
        outputs_(handle_.output_count) {
    for (const Buffer& argument : arguments)
      arguments_.push_back(internal::Access::Handle(argument)->object);
    options_.value.struct_size =
        handle_.api().StructSize<PJRT_ExecuteOptions>(PJRT_ExecuteOptions_STRUCT_SIZE);
  }
  BareLaunch(const BareLaunch&) = delete;
  BareLaunch& operator=(const BareLaunch&) = delete;
  ~BareLaunch() { DropOutputs(); }

  void operator()() {
    DropOutputs();
    PJRT_Buffer* const* const inputs = arguments_.data();
    PJRT_Buffer** const outputs = outputs_.data();
    PJRT_LoadedExecutable_Execute_Args args{
        .struct_size = PJRT_LoadedExecutable_Execute_Args_STRUCT_SIZE,
        .executable = handle_.object,
        .options = &options_.value,
        .argument_lists = &inputs,
        .num_devices = 1,
        .num_args = arguments_.size(),
        .output_lists = &outputs};
    if (table_.PJRT_LoadedExecutable_Execute(&args) != nullptr) std::abort();
  }

 private:
  void DropOutputs() {
    for (PJRT_Buffer* const output : outputs_) {
      PJRT_Buffer_Destroy_Args args{.struct_size = PJRT_Buffer_Destroy_Args_STRUCT_SIZE,
                                    .buffer = output};
      table_.PJRT_Buffer_Destroy(&args);
    }
  }

  const internal::ExecutableHandle& handle_;
  const PJRT_Api& table_;
  Padded<PJRT_ExecuteOptions> options_;
  std::vector<PJRT_Buffer*> arguments_;
  std::vector<PJRT_Buffer*> outputs_;
};

}  // namespace assay::testing_support
