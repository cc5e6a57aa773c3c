// The calls of OpenCL 1.2 that the backend makes, through the ICD loader.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <mutex>
#include <string_view>

#include "assay/plugins/accelerator/library.h"

namespace assay::opencl {

// From now on, calls run one at a time. This is for a driver that is not safe for threads, though
// the specification requires it.
void SerialiseCalls();
// Holds nothing unless calls are serialised.
std::unique_lock<std::mutex> TakeTurn();

template <typename Function>
struct Call;
template <typename Result, typename... Args>
struct Call<Result(Args...)> {
  Result operator()(Args... args) const {
    const std::unique_lock turn = TakeTurn();
    return function(args...);
  }

  Result (*function)(Args...);
};

// NOLINTBEGIN(bugprone-macro-parentheses): it is a declaration.
#define ASSAY_CL_IMPORT(name) Call<decltype(::name)> name = {library.Find<decltype(::name)>(#name)}
// NOLINTEND(bugprone-macro-parentheses)

struct Api {
  accelerator::Library library{"the OpenCL ICD loader", {"libOpenCL.so.1"}};
  ASSAY_CL_IMPORT(clBuildProgram);
  ASSAY_CL_IMPORT(clCreateBuffer);
  ASSAY_CL_IMPORT(clCreateCommandQueue);
  ASSAY_CL_IMPORT(clCreateContext);
  ASSAY_CL_IMPORT(clCreateKernel);
  ASSAY_CL_IMPORT(clCreateProgramWithBinary);
  ASSAY_CL_IMPORT(clCreateProgramWithSource);
  ASSAY_CL_IMPORT(clEnqueueCopyBuffer);
  ASSAY_CL_IMPORT(clEnqueueMapBuffer);
  ASSAY_CL_IMPORT(clEnqueueNDRangeKernel);
  ASSAY_CL_IMPORT(clEnqueueReadBuffer);
  ASSAY_CL_IMPORT(clEnqueueUnmapMemObject);
  ASSAY_CL_IMPORT(clEnqueueWriteBuffer);
  ASSAY_CL_IMPORT(clFinish);
  ASSAY_CL_IMPORT(clFlush);
  ASSAY_CL_IMPORT(clGetDeviceIDs);
  ASSAY_CL_IMPORT(clGetDeviceInfo);
  ASSAY_CL_IMPORT(clGetPlatformIDs);
  ASSAY_CL_IMPORT(clGetPlatformInfo);
  ASSAY_CL_IMPORT(clGetProgramBuildInfo);
  ASSAY_CL_IMPORT(clGetProgramInfo);
  ASSAY_CL_IMPORT(clReleaseCommandQueue);
  ASSAY_CL_IMPORT(clReleaseContext);
  ASSAY_CL_IMPORT(clReleaseEvent);
  ASSAY_CL_IMPORT(clReleaseKernel);
  ASSAY_CL_IMPORT(clReleaseMemObject);
  ASSAY_CL_IMPORT(clReleaseProgram);
  ASSAY_CL_IMPORT(clSetKernelArg);
  ASSAY_CL_IMPORT(clWaitForEvents);
};

// Throws UNAVAILABLE if there is no loader.
const Api& Cl();

void Check(cl_int status, std::string_view call, std::string_view detail = "");

// What one of the calls that take a size, a place and a place for the size gives, as text.
template <typename Query>
std::string QueryText(std::string_view call, Query query) {
  size_t size = 0;
  Check(query(0, nullptr, &size), call);
  std::string text(size, '\0');
  Check(query(size, text.data(), nullptr), call);
  return text.substr(0, text.find('\0'));
}

}  // namespace assay::opencl

#define ASSAY_CL(function, ...) \
  ::assay::opencl::Check(::assay::opencl::Cl().function(__VA_ARGS__), #function)
