# Only what needs a plugin is here. The library is in core/CMakeLists.txt.
find_package(benchmark REQUIRED)

assay_add_test(runtime_test
  SOURCES runtime_test.cc transfer_test.cc ../sparse/sparse_test.cc ../trace/jit_test.cc ../trace/ops_test.cc
          ../trace/symbolic_test.cc
  LIBRARIES assay_testing NEEDS assay_cpu)

# OpenXLA's plugin is not built with the sanitizers, so it is left out of their runs.
if(ASSAY_SANITIZERS)
  target_compile_definitions(runtime_test PRIVATE [[ASSAY_TEST_CONFIGS="cpu_x8"]])
  set_property(TEST runtime_test APPEND PROPERTY LABELS async)
else()
  target_compile_definitions(runtime_test PRIVATE [[ASSAY_TEST_CONFIGS="cpu_x8","xla_cpu"]])
endif()

assay_add_tool(application SOURCES testing/application.cc LIBRARIES assay::core_static NEEDS assay_cpu)
target_compile_options(application PRIVATE -O0)

assay_add_tool(runtime_benchmark SOURCES runtime_benchmark.cc LIBRARIES assay_internals benchmark::benchmark NEEDS assay_cpu)
