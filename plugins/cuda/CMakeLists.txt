# Only headers are needed: the driver and the toolkit's libraries are opened at run time.
find_path(ASSAY_CUDA_INCLUDE_DIR nvrtc.h PATH_SUFFIXES include
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda "${PROJECT_SOURCE_DIR}/build/deps/cuda")
foreach(header nvrtc.h cuda.h cublas_v2.h cufft.h)
  if(NOT EXISTS "${ASSAY_CUDA_INCLUDE_DIR}/${header}")
    message(STATUS "Backend cuda: not built, because the CUDA Toolkit's ${header} was not found")
    return()
  endif()
endforeach()
cmake_path(GET ASSAY_CUDA_INCLUDE_DIR PARENT_PATH toolkit)
message(STATUS "Backend cuda: built, with the toolkit in ${toolkit}")

add_library(assay_cuda_api STATIC api.cc architecture.cc nvrtc.cc)
target_include_directories(assay_cuda_api SYSTEM PUBLIC "${ASSAY_CUDA_INCLUDE_DIR}")
target_compile_definitions(assay_cuda_api PRIVATE ASSAY_CUDA_TOOLKIT="${toolkit}")
target_link_libraries(assay_cuda_api PUBLIC assay_accelerator)

assay_add_backend(cuda SOURCES backend.cc blas.cc driver.cc fft.cc LIBRARIES assay_cuda_api)

assay_add_test(cuda_test SOURCES architecture_test.cc LIBRARIES assay_cuda_api)
