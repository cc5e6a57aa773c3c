# The PJRT header, and OpenXLA's CPU plugin if it is there. ci/setup downloads both.

set(ASSAY_XLA_DIR "${PROJECT_SOURCE_DIR}/build/deps/xla_cpu_pjrt" CACHE PATH
    "The unpacked xla-cpu-pjrt package")
if(NOT PJRT_INCLUDE_DIR AND DEFINED ENV{PJRT_INCLUDE_DIR})
  set(PJRT_INCLUDE_DIR "$ENV{PJRT_INCLUDE_DIR}")
endif()
unset(ASSAY_PJRT_HEADER_DIR)
if(PJRT_INCLUDE_DIR)
  set(search "${PJRT_INCLUDE_DIR}")
else()
  set(search "${ASSAY_XLA_DIR}/include")
endif()
find_path(ASSAY_PJRT_HEADER_DIR pjrt_c_api.h PATHS "${search}" PATH_SUFFIXES xla/pjrt/c NO_DEFAULT_PATH NO_CACHE)
if(NOT ASSAY_PJRT_HEADER_DIR)
  message(FATAL_ERROR "There is no pjrt_c_api.h in ${search}. Run ci/setup, or set PJRT_INCLUDE_DIR.")
endif()

add_library(assay_pjrt INTERFACE)
target_include_directories(assay_pjrt SYSTEM INTERFACE "${ASSAY_PJRT_HEADER_DIR}")

if(EXISTS "${ASSAY_XLA_DIR}/xla_cpu_pjrt.so")
  file(CREATE_LINK "${ASSAY_XLA_DIR}/xla_cpu_pjrt.so" "${ASSAY_PLUGIN_DIR}/xla_cpu_pjrt.so" SYMBOLIC)
  message(STATUS "Backend xla_cpu: found in ${ASSAY_XLA_DIR}")
else()
  message(STATUS "Backend xla_cpu: absent, because ${ASSAY_XLA_DIR} has no xla_cpu_pjrt.so")
endif()
