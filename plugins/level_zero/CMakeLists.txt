# Only headers are needed: the loader and libocloc are opened at run time.
find_path(ASSAY_LEVEL_ZERO_INCLUDE_DIR level_zero/ze_api.h)
find_path(ASSAY_OCLOC_INCLUDE_DIR ocloc_api.h)
if(NOT ASSAY_LEVEL_ZERO_INCLUDE_DIR)
  message(STATUS "Backend level_zero: not built, because level_zero/ze_api.h was not found")
  return()
elseif(NOT ASSAY_OCLOC_INCLUDE_DIR)
  message(STATUS "Backend level_zero: not built, because ocloc_api.h was not found")
  return()
endif()
message(STATUS "Backend level_zero: built, with the headers in ${ASSAY_LEVEL_ZERO_INCLUDE_DIR}")

add_library(assay_level_zero_api STATIC api.cc ocloc.cc)
target_include_directories(assay_level_zero_api SYSTEM PUBLIC "${ASSAY_LEVEL_ZERO_INCLUDE_DIR}" "${ASSAY_OCLOC_INCLUDE_DIR}")
target_link_libraries(assay_level_zero_api PUBLIC assay_accelerator)

assay_add_backend(level_zero SOURCES backend.cc driver.cc LIBRARIES assay_level_zero_api)
