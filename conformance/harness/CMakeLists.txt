# Each source is compiled once: for the libraries that users link, and for Assay's own programs.
add_library(assay_harness_objects OBJECT
  compare.cc download.cc environment.cc features.cc held_buffer.cc launch.cc warning_log.cc)
target_link_libraries(assay_harness_objects PRIVATE assay_base)

add_library(assay_test_objects OBJECT assertions.cc fixture.cc main.cc matchers.cc run_all_tests.cc)
target_link_libraries(assay_test_objects PRIVATE assay_base GTest::gmock GTest::gtest)
target_compile_options(assay_test_objects PRIVATE -O0)
# A program that has a main of its own must be able to leave this one in the archive.
set_source_files_properties(main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# What needs no GoogleTest is a library of its own, so that a build with another GoogleTest, as
# Bazel's may be, has only the few files of assay_test to compile.
add_library(assay_harness SHARED $<TARGET_OBJECTS:assay_harness_objects>)
set_target_properties(assay_harness PROPERTIES EXPORT_NAME harness SOVERSION 0)
target_link_libraries(assay_harness PUBLIC assay::core)
if(NOT ASSAY_SANITIZERS)
  target_link_options(assay_harness PRIVATE LINKER:--no-undefined)  # See core/base/for_harness.h.
endif()

add_library(assay_test STATIC $<TARGET_OBJECTS:assay_test_objects>)
add_library(assay::test ALIAS assay_test)
set_target_properties(assay_test PROPERTIES EXPORT_NAME test)
target_link_libraries(assay_test PUBLIC assay_harness GTest::gmock GTest::gtest)

add_library(assay_test_internals STATIC
  $<TARGET_OBJECTS:assay_harness_objects> $<TARGET_OBJECTS:assay_test_objects>)
target_link_libraries(assay_test_internals PUBLIC assay_internals GTest::gmock GTest::gtest)

include(AssayTesting.cmake)
