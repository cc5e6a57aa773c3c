# The child's script goes into the plugin as text, so the plugin works wherever it is copied.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS host.py)
file(READ host.py text)
file(CONFIGURE OUTPUT host_py.inc CONTENT [[R"python(@text@)python"]] @ONLY)
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/adapters" "${ASSAY_PLUGIN_DIR}/adapters" SYMBOLIC)

assay_add_backend(bridge SOURCES adapter.cc arena.cc backend.cc child.cc)
target_include_directories(assay_bridge PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

assay_add_test(bridge_test SOURCES arena.cc arena_test.cc LIBRARIES assay_sdk_runtime rapidcheck)
if(ASSAY_BUILD_TESTS AND TARGET assay_cpu)
  find_package(benchmark REQUIRED)
  assay_add_tool(bridge_benchmark SOURCES bridge_benchmark.cc
    LIBRARIES assay_internals benchmark::benchmark NEEDS assay_bridge assay_cpu)
  target_compile_definitions(bridge_benchmark PRIVATE ASSAY_BRIDGE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
endif()
