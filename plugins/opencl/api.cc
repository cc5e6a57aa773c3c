#include "assay/plugins/opencl/api.h"

#include <atomic>

#include "assay/core/base/fail.h"

namespace assay::opencl {
namespace {

std::atomic<bool> is_serial = false;
std::mutex turns;

// Every error that the specification gives to the calls in Api.
std::string NameOf(cl_int status) {
#define ASSAY_NAMED(name) \
  case name:              \
    return #name;
  switch (status) {
    ASSAY_NAMED(CL_BUILD_PROGRAM_FAILURE)
    ASSAY_NAMED(CL_COMPILER_NOT_AVAILABLE)
    ASSAY_NAMED(CL_DEVICE_NOT_AVAILABLE)
    ASSAY_NAMED(CL_DEVICE_NOT_FOUND)
    ASSAY_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    ASSAY_NAMED(CL_INVALID_ARG_INDEX)
    ASSAY_NAMED(CL_INVALID_ARG_SIZE)
    ASSAY_NAMED(CL_INVALID_ARG_VALUE)
    ASSAY_NAMED(CL_INVALID_BINARY)
    ASSAY_NAMED(CL_INVALID_BUFFER_SIZE)
    ASSAY_NAMED(CL_INVALID_BUILD_OPTIONS)
    ASSAY_NAMED(CL_INVALID_COMMAND_QUEUE)
    ASSAY_NAMED(CL_INVALID_CONTEXT)
    ASSAY_NAMED(CL_INVALID_DEVICE)
    ASSAY_NAMED(CL_INVALID_DEVICE_TYPE)
    ASSAY_NAMED(CL_INVALID_EVENT)
    ASSAY_NAMED(CL_INVALID_EVENT_WAIT_LIST)
    ASSAY_NAMED(CL_INVALID_GLOBAL_OFFSET)
    ASSAY_NAMED(CL_INVALID_GLOBAL_WORK_SIZE)
    ASSAY_NAMED(CL_INVALID_HOST_PTR)
    ASSAY_NAMED(CL_INVALID_KERNEL)
    ASSAY_NAMED(CL_INVALID_KERNEL_ARGS)
    ASSAY_NAMED(CL_INVALID_KERNEL_DEFINITION)
    ASSAY_NAMED(CL_INVALID_KERNEL_NAME)
    ASSAY_NAMED(CL_INVALID_MEM_OBJECT)
    ASSAY_NAMED(CL_INVALID_OPERATION)
    ASSAY_NAMED(CL_INVALID_PLATFORM)
    ASSAY_NAMED(CL_INVALID_PROGRAM)
    ASSAY_NAMED(CL_INVALID_PROGRAM_EXECUTABLE)
    ASSAY_NAMED(CL_INVALID_PROPERTY)
    ASSAY_NAMED(CL_INVALID_QUEUE_PROPERTIES)
    ASSAY_NAMED(CL_INVALID_VALUE)
    ASSAY_NAMED(CL_INVALID_WORK_DIMENSION)
    ASSAY_NAMED(CL_INVALID_WORK_GROUP_SIZE)
    ASSAY_NAMED(CL_INVALID_WORK_ITEM_SIZE)
    ASSAY_NAMED(CL_MAP_FAILURE)
    ASSAY_NAMED(CL_MEM_COPY_OVERLAP)
    ASSAY_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    ASSAY_NAMED(CL_OUT_OF_HOST_MEMORY)
    ASSAY_NAMED(CL_OUT_OF_RESOURCES)
    ASSAY_NAMED(CL_PLATFORM_NOT_FOUND_KHR)
    default:
      return fmt::format("the OpenCL error {}", status);
  }
#undef ASSAY_NAMED
}

ErrorCode CodeOf(cl_int status, std::string_view call) {
  switch (status) {
    case CL_OUT_OF_RESOURCES:  // From other calls, this may be a kernel's stray access.
      return call == "clCreateBuffer" ? ErrorCode::kResourceExhausted : ErrorCode::kInternal;
    case CL_INVALID_BUFFER_SIZE:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
      return ErrorCode::kResourceExhausted;
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_DEVICE_NOT_FOUND:
    case CL_PLATFORM_NOT_FOUND_KHR:
      return ErrorCode::kUnavailable;
    case CL_INVALID_BUILD_OPTIONS:
      return ErrorCode::kInvalidArgument;
    default:
      return ErrorCode::kInternal;
  }
}

}  // namespace

void SerialiseCalls() { is_serial = true; }

std::unique_lock<std::mutex> TakeTurn() {
  return is_serial ? std::unique_lock(turns) : std::unique_lock<std::mutex>();
}

const Api& Cl() {
  static const auto* const kApi = new Api;  // Never destroyed: a client may be released at exit.
  return *kApi;
}

void Check(cl_int status, std::string_view call, std::string_view detail) {
  if (status == CL_SUCCESS) return;
  Fail(CodeOf(status, call), "{} failed with {}{}{}", call, NameOf(status),
       detail.empty() ? "" : ": ", detail);
}

}  // namespace assay::opencl
