# An unoptimised build spends most of its time on the same headers and templates in every file, and
# CI makes two with sanitizers. So these precompile the headers, and compile each folder of a target
# as one unit. Other builds do neither, so that a missing include still shows.

# Each of these has a local name that a neighbour uses too, so it is compiled by itself.
set(assay_compiled_alone
  conformance/cli/selftest_command.cc conformance/runner/step.cc
  conformance/faults/async_defects.cc conformance/faults/numerics_defects.cc
  conformance/faults/performance_defects.cc conformance/faults/process_defects.cc
  conformance/faults/warning_defects.cc conformance/report/log.cc
  conformance/suites/numerics/cases/reductions.cc
  core/ir/scanner.cc core/ir/sparse_op.cc core/ir/type_rules.cc
  core/trace/exported.cc core/trace/random.cc core/trace/reductions.cc plugins/compiler/source.cc)
# So are these, which some programs must not take from their libraries.
file(GLOB sdk_calls RELATIVE "${PROJECT_SOURCE_DIR}" plugins/sdk/api*.cc)
list(APPEND assay_compiled_alone conformance/harness/main.cc ${sdk_calls})

file(CONFIGURE OUTPUT common_headers.cc CONTENT "")
add_library(assay_common_headers OBJECT "${PROJECT_BINARY_DIR}/common_headers.cc")
target_link_libraries(assay_common_headers PRIVATE fmt::fmt GTest::gtest)
target_precompile_headers(assay_common_headers PRIVATE <fmt/format.h> <gtest/gtest.h> <algorithm> <chrono>
  <complex> <condition_variable> <filesystem> <functional> <random> <span> <thread>)

function(assay_precompile_headers target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)  # Programs would get -fPIE, which does not match.
  foreach(flags COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET ${target} APPEND PROPERTY ${flags}
      $<TARGET_PROPERTY:fmt::fmt,INTERFACE_${flags}> $<TARGET_PROPERTY:GTest::gtest,INTERFACE_${flags}>)
  endforeach()
  target_precompile_headers(${target} REUSE_FROM assay_common_headers)
endfunction()

function(assay_join_sources target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(base ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${base}" NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE name)
    if(NOT name IN_LIST assay_compiled_alone)
      cmake_path(GET name PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER "${folder}" group)
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

function(assay_shorten_builds folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "INTERFACE|UTILITY" AND NOT target STREQUAL "assay_common_headers")
      assay_precompile_headers(${target})
      assay_join_sources(${target})
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(each IN LISTS folders)
    assay_shorten_builds("${each}")
  endforeach()
endfunction()

assay_shorten_builds("${PROJECT_SOURCE_DIR}")
