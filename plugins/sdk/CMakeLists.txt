# PJRT and the ordering of work, over any compiler.
add_library(assay_sdk_runtime STATIC
  backend.cc program.cc warn.cc
  host_calls/ffi_handler.cc host_calls/host_function.cc host_calls/python_callback.cc
  ordering/callbacks.cc ordering/event.cc ordering/exit_guard.cc ordering/job.cc ordering/joint_run.cc
  ordering/stream.cc ordering/team.cc ordering/work_queue.cc
  pjrt/api.cc pjrt/buffers.cc pjrt/client.cc pjrt/events.cc pjrt/executables.cc pjrt/execute.cc
  pjrt/ffi_extension.cc pjrt/host_transfers.cc pjrt/layouts_extension.cc pjrt/made_buffers.cc pjrt/memories.cc
  pjrt/serialization.cc pjrt/topologies.cc pjrt/transfer_manager.cc)
target_link_libraries(assay_sdk_runtime PUBLIC assay_ir ${CMAKE_DL_LIBS})

add_library(assay_sdk STATIC
  kernels/donation.cc kernels/kernel_compiler.cc kernels/plan_program.cc kernels/requests.cc)
target_link_libraries(assay_sdk PUBLIC assay_sdk_runtime assay_compiler)

target_compile_features(assay_sdk PUBLIC cxx_std_20)
add_library(assay::sdk ALIAS assay_sdk)
include(AssayPlugin.cmake)

# What is installed: the same code and all beneath it, in one archive.
add_library(assay_sdk_archive STATIC $<TARGET_OBJECTS:assay_sdk> $<TARGET_OBJECTS:assay_sdk_runtime>
  $<TARGET_OBJECTS:assay_compiler> $<TARGET_OBJECTS:assay_ir> $<TARGET_OBJECTS:assay_base>)
target_compile_features(assay_sdk_archive PUBLIC cxx_std_20)
target_link_libraries(assay_sdk_archive PUBLIC Threads::Threads PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
set_target_properties(assay_sdk_archive PROPERTIES
  EXPORT_NAME sdk OUTPUT_NAME assay_sdk ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_custom_target(assay_plugins)

# As assay_add_plugin, for one that is shipped in lib/assay.
function(assay_add_backend name)
  assay_add_plugin(${name} ${ARGN})
  add_dependencies(assay_plugins assay_${name})
  target_compile_definitions(assay_${name} PRIVATE ASSAY_VERSION="${Assay_VERSION}")
  set_target_properties(assay_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${ASSAY_PLUGIN_DIR}")
endfunction()

assay_add_test(sdk_test
  SOURCES program_test.cc ordering/event_test.cc ordering/stream_test.cc ordering/work_queue_test.cc LIBRARIES assay_sdk)
if(ASSAY_BUILD_TESTS AND ASSAY_SANITIZERS)
  set_property(TEST sdk_test APPEND PROPERTY LABELS async)
endif()
