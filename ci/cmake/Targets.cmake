# What all of Assay's targets share. The build tree is laid out as an installed one is.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(ASSAY_PLUGIN_DIR "${PROJECT_BINARY_DIR}/lib/assay")
set(ASSAY_TEST_DIR "${PROJECT_BINARY_DIR}/tests")

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include/assay" "${PROJECT_BINARY_DIR}/share" "${ASSAY_PLUGIN_DIR}")
foreach(part core plugins conformance)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${part}" "${PROJECT_BINARY_DIR}/include/assay/${part}" SYMBOLIC)
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/configs" "${PROJECT_BINARY_DIR}/share/assay" SYMBOLIC)

find_program(ASSAY_CCACHE ccache)
if(ASSAY_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_DEPEND=1
      CCACHE_SLOPPINESS=pch_defines,time_macros  # Or it would cache nothing that has a precompiled header.
      "${ASSAY_CCACHE}")
endif()

# Designated initialisers leave fields out on purpose. GCC 12's -Wrestrict misfires on std::string.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
                    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(ASSAY_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
if(ASSAY_SANITIZERS)
  add_compile_options(-fsanitize=${ASSAY_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options(-fno-sanitize=enum)  # PJRT's enums have gained cases since our header.
  add_link_options(-fsanitize=${ASSAY_SANITIZERS})
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

# A parent project's GoogleTest is used if it has one by now.
if((ASSAY_BUILD_TESTS OR ASSAY_BUILD_HARNESS OR ASSAY_BUILD_CONFORMANCE) AND NOT TARGET GTest::gmock)
  find_package(GTest CONFIG REQUIRED)
  if(NOT TARGET GTest::gmock)
    message(FATAL_ERROR "The GoogleTest in ${GTest_DIR} lacks gMock. Debian has it as libgmock-dev.")
  endif()
endif()

if(ASSAY_BUILD_TESTS)
  enable_testing()
  include(GoogleTest)
  find_package(rapidcheck REQUIRED)
  add_custom_target(unit_tests)
endif()

# assay_add_tool(<name> SOURCES ... LIBRARIES ... [NEEDS <targets it opens at run time>])
# A program for Assay's own development, such as a benchmark, which is built with the tests.
function(assay_add_tool name)
  if(NOT ASSAY_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;NEEDS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${ASSAY_TEST_DIR}")
  if(arg_NEEDS)
    add_dependencies(${name} ${arg_NEEDS})
  endif()
endfunction()

# assay_add_test(<name> [END_TO_END [SIDE_BY_SIDE [ALONE <GoogleTest filter>]]] <the arguments of assay_add_tool>)
# Unit tests, which is all but the END_TO_END ones, also run under the sanitizers. With SIDE_BY_SIDE,
# ctest runs each of the program's tests by itself. Those that judge by time must be ALONE.
function(assay_add_test name)
  if(NOT ASSAY_BUILD_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "END_TO_END;SIDE_BY_SIDE" "ALONE" "")
  assay_add_tool(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O0)  # Tests take longer to optimise than to run.
  set(properties TIMEOUT 900 ENVIRONMENT "RC_PARAMS=seed=1")
  if(arg_END_TO_END)
    list(APPEND properties LABELS end_to_end)
  else()
    list(APPEND properties LABELS unit)
    add_dependencies(unit_tests ${name})
  endif()

  if(NOT arg_SIDE_BY_SIDE)
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES ${properties})
    return()
  endif()
  set(each ${name} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  gtest_discover_tests(${each} TEST_FILTER "*-${arg_ALONE}" PROPERTIES ${properties})
  if(arg_ALONE)
    gtest_discover_tests(${each} TEST_FILTER "${arg_ALONE}" PROPERTIES ${properties} RUN_SERIAL ON)
  endif()
endfunction()
