find_package(Boost 1.74 REQUIRED)
find_package(tomlplusplus REQUIRED)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# `base` and `ir` are static, because each plugin carries a private copy of them.
add_library(assay_base STATIC
  base/array.cc base/array_type.cc base/compile_options.cc base/disk_cache.cc base/elements.cc base/error.cc
  base/file.cc base/flags.cc base/float_codec.cc base/npy.cc base/option.cc base/pjrt_types.cc base/shared_array.cc
  base/spare_memory.cc base/text.cc base/warning.cc base/warning_filter.cc)
target_include_directories(assay_base PUBLIC "${PROJECT_BINARY_DIR}/include")
target_link_libraries(assay_base PUBLIC fmt::fmt assay_pjrt Threads::Threads)

add_library(assay_ir STATIC
  ir/attribute.cc ir/build_ops.cc ir/builder.cc ir/collectives.cc ir/module.cc ir/op_attributes.cc ir/ops.cc
  ir/origin.cc ir/precision_attributes.cc ir/origin_table.cc ir/resources.cc ir/sparse_composite.cc ir/type.cc ir/unusable.cc
  ir/bytecode/location_table.cc ir/bytecode/resource_table.cc
  ir/bytecode/reader.cc ir/bytecode/shardy_reader.cc ir/bytecode/table_reader.cc ir/bytecode/table_writer.cc
  ir/bytecode/type_table.cc ir/bytecode/version.cc ir/bytecode/vhlo_ops.cc ir/bytecode/wire.cc ir/bytecode/writer.cc
  ir/chlo/arithmetic.cc ir/chlo/composites.cc ir/chlo/formulas.cc ir/chlo/special_formulas.cc
  ir/passes/call_origins.cc ir/passes/cost.cc ir/passes/inliner.cc ir/passes/linker.cc ir/passes/trip_count.cc
  ir/rules/quantized_rules.cc ir/rules/reduction_rules.cc ir/rules/shape_rules.cc ir/rules/symbolic_rules.cc
  ir/rules/collective_rules.cc ir/rules/type_rules.cc ir/rules/verifier.cc
  ir/sharding/gspmd.cc ir/sharding/mesh.cc ir/sharding/reader.cc ir/sharding/sharding.cc
  ir/symbolic/assertion.cc ir/symbolic/fold.cc ir/symbolic/jax_export.cc ir/symbolic/pattern.cc
  ir/symbolic/specialize.cc ir/symbolic/static_forms.cc
  ir/text/attribute_reader.cc ir/text/dense_reader.cc ir/text/function_reader.cc ir/text/location_reader.cc
  ir/text/pretty_ops.cc ir/text/printer.cc ir/text/reader.cc ir/text/resource_reader.cc ir/text/scanner.cc
  ir/text/type_reader.cc)
target_link_libraries(assay_ir PUBLIC "$<LINK_LIBRARY:WHOLE_ARCHIVE,assay_base>")

find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)

# Compiled once, for the shared and the static library.
add_library(assay_core_objects OBJECT
  config/adapter.cc config/catalogue.cc config/config.cc config/describe.cc config/device_filter.cc
  config/install_paths.cc config/selection.cc config/toml_file.cc config/variables.cc
  loader/api.cc loader/extensions.cc loader/library.cc loader/plugin.cc loader/process.cc
  runtime/buffer.cc runtime/custom_calls.cc runtime/device.cc runtime/executable.cc
  runtime/executable_cache.cc runtime/future.cc runtime/grid_executable.cc runtime/handles.cc
  runtime/program.cc runtime/program_format.cc
  runtime/runtime.cc runtime/sharded_array.cc runtime/start.cc runtime/support.cc runtime/upload.cc
  sparse/array.cc sparse/decompositions.cc sparse/einsum.cc sparse/ops.cc
  trace/across_devices.cc trace/control.cc trace/dimensions.cc trace/dispatcher.cc trace/elementwise.cc
  trace/exported.cc trace/jit.cc trace/movement.cc trace/random.cc trace/recording.cc trace/reductions.cc
  trace/sizes.cc trace/symbolic_call.cc)
# Every launch goes through these. GCC inlines less in a large unit, so each is compiled by itself.
set_source_files_properties(runtime/executable.cc runtime/handles.cc trace/dispatcher.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(assay_core_objects PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(assay_core_objects PRIVATE assay_base Boost::headers tomlplusplus::tomlplusplus)
if(DLPACK_INCLUDE_DIR)
  target_sources(assay_core_objects PRIVATE runtime/dlpack.cc)
  target_include_directories(assay_core_objects SYSTEM PRIVATE "${DLPACK_INCLUDE_DIR}")
else()
  message(STATUS "Assay: no DLPack, because dlpack/dlpack.h was not found")
  target_sources(assay_core_objects PRIVATE runtime/dlpack_missing.cc)
endif()

set(objects $<TARGET_OBJECTS:assay_core_objects> $<TARGET_OBJECTS:assay_ir> $<TARGET_OBJECTS:assay_base>)
add_library(assay_core SHARED ${objects})
add_library(assay_core_static STATIC ${objects})
set_target_properties(assay_core PROPERTIES SOVERSION 0)
# Calls within the library then skip the linkage table, which a launch would notice.
target_link_options(assay_core PRIVATE LINKER:-Bsymbolic-functions)
target_link_options(assay_core PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(assay_core PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
foreach(name core core_static)
  add_library(assay::${name} ALIAS assay_${name})
  string(REPLACE "core" "assay" file ${name})
  set_target_properties(assay_${name} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name})
  target_compile_features(assay_${name} PUBLIC cxx_std_20)
  target_include_directories(assay_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
  # Only the headers that are not installed need fmt and PJRT's.
  target_link_libraries(assay_${name}
    PUBLIC $<BUILD_INTERFACE:fmt::fmt> $<BUILD_INTERFACE:assay_pjrt> Threads::Threads
    PRIVATE fmt::fmt tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
endforeach()

# For Assay's own programs, which call what the shared library hides. It is whole, so that every
# flag is registered.
add_library(assay_internals INTERFACE)
target_link_libraries(assay_internals INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,assay_core_static>")

add_executable(assay_catalogue config/catalogue_tool.cc)
target_link_libraries(assay_catalogue PRIVATE assay_internals)

# Inside another project, the macros read catalogues before anything has been built. So the tool is
# compiled now, from the same sources, and again whenever they change.
if(NOT PROJECT_IS_TOP_LEVEL AND (ASSAY_BUILD_HARNESS OR ASSAY_BUILD_CONFORMANCE))
  include(config/EarlyTool.cmake)
endif()

if(NOT ASSAY_BUILD_TESTS)
  return()
endif()

assay_add_tool(convert_programs SOURCES ir/bytecode/convert_tool.cc LIBRARIES assay_internals)
assay_add_tool(reader_benchmark SOURCES ir/text/reader_benchmark.cc LIBRARIES assay_internals)
assay_add_tool(specialize_benchmark SOURCES ir/symbolic/specialize_benchmark.cc LIBRARIES assay_internals)

# Compiled wherever the tests are, so that it cannot rot.
add_library(dlpack_missing OBJECT runtime/dlpack_missing.cc)
target_link_libraries(dlpack_missing PRIVATE assay_base)

# Every build compiles the fuzz target, so that it cannot rot. Only the `fuzz` preset links it.
add_library(reader_fuzz_target OBJECT ir/fuzz/reader_fuzzer.cc)
target_link_libraries(reader_fuzz_target PUBLIC assay_ir)
if(ASSAY_SANITIZERS MATCHES "fuzzer")
  assay_add_tool(reader_fuzzer LIBRARIES reader_fuzz_target -fsanitize=fuzzer)
endif()

add_library(assay_testing STATIC testing/support.cc)
target_link_libraries(assay_testing PUBLIC GTest::gtest assay_internals)
target_compile_definitions(assay_testing PUBLIC ASSAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  ASSAY_BUILD_DIR="${PROJECT_BINARY_DIR}" ASSAY_TEST_DIR="${ASSAY_TEST_DIR}")

set(CMAKE_CXX_VISIBILITY_PRESET default)
set(stubs "")
foreach(stub dependency good needs_dependency wrong_major)
  add_library(stub_${stub} SHARED loader/testing/stub_plugin.cc)
  string(TOUPPER "STUB_${stub}" macro)
  target_compile_definitions(stub_${stub} PRIVATE ${macro})
  target_link_libraries(stub_${stub} PRIVATE assay_pjrt)
  # With no run path, the one that has a dependency cannot find it.
  set_target_properties(stub_${stub} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${ASSAY_TEST_DIR}" SKIP_BUILD_RPATH ON)
  list(APPEND stubs stub_${stub})
endforeach()
target_link_libraries(stub_needs_dependency PRIVATE stub_dependency)

assay_add_test(core_test
  SOURCES base/base_test.cc base/disk_cache_test.cc base/flags_test.cc base/warning_test.cc
          config/catalogue_test.cc config/selection_test.cc ir/bytecode/bytecode_test.cc ir/origin_test.cc
          ir/passes/cost_test.cc ir/resources_test.cc ir/sharding/sharding_test.cc ir/unusable_test.cc
          ir/symbolic/specialize_test.cc ir/text/reader_test.cc loader/loader_test.cc
  LIBRARIES assay_testing rapidcheck ${CMAKE_DL_LIBS}
  NEEDS ${stubs})
