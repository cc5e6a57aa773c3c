find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)

add_library(assay_inputs STATIC
  by_name.cc convert.cc input.cc match.cc names.cc
  files/bytes.cc files/list.cc files/npy.cc files/npz.cc files/safetensors.cc
  seeded/facts.cc seeded/fill.cc seeded/seeded.cc seeded/uses.cc)
target_link_libraries(assay_inputs PUBLIC assay_internals PRIVATE nlohmann_json::nlohmann_json PkgConfig::LIBZIP)
if(NOT ASSAY_SANITIZERS)
  target_compile_options(assay_inputs PRIVATE $<$<CONFIG:Release>:-O1>)
endif()

# Every build compiles the fuzz target, so that it cannot rot. Only the `fuzz` preset links it.
add_library(inputs_fuzz_target OBJECT fuzz/inputs_fuzzer.cc)
target_link_libraries(inputs_fuzz_target PUBLIC assay_inputs)
if(ASSAY_SANITIZERS MATCHES "fuzzer")
  assay_add_tool(inputs_fuzzer LIBRARIES inputs_fuzz_target -fsanitize=fuzzer)
endif()

if(ASSAY_BUILD_TESTS)
  add_library(assay_inputs_testing STATIC testing/files.cc)
  target_link_libraries(assay_inputs_testing PUBLIC assay_internals PRIVATE PkgConfig::LIBZIP)
  target_compile_options(assay_inputs_testing PRIVATE -O0)
  assay_add_test(inputs_test SOURCES files_test.cc match_test.cc seeded_test.cc
    LIBRARIES assay_inputs assay_inputs_testing assay_testing rapidcheck)
endif()
