find_path(ASSAY_OPENCL_INCLUDE_DIR CL/cl_ext.h)
if(NOT ASSAY_OPENCL_INCLUDE_DIR)
  message(STATUS "Backend opencl: not built, because CL/cl_ext.h was not found")
  return()
endif()
message(STATUS "Backend opencl: built, with the headers in ${ASSAY_OPENCL_INCLUDE_DIR}")

assay_add_backend(opencl SOURCES api.cc backend.cc driver.cc LIBRARIES assay_accelerator)
target_include_directories(assay_opencl SYSTEM PRIVATE "${ASSAY_OPENCL_INCLUDE_DIR}")
