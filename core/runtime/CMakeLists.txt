# Only the runtime's test is here, because it needs a plugin. Its library is in core/CMakeLists.txt.
assay_add_test(runtime_test SOURCES runtime_test.cc LIBRARIES assay_testing NEEDS assay_cpu)

# OpenXLA's plugin is not built with the sanitizers, so it is left out of their runs.
if(ASSAY_SANITIZERS)
  target_compile_definitions(runtime_test PRIVATE [[ASSAY_TEST_CONFIGS="cpu_x8"]])
else()
  target_compile_definitions(runtime_test PRIVATE [[ASSAY_TEST_CONFIGS="cpu_x8","xla_cpu"]])
endif()
