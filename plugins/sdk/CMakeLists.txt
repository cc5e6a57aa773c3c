add_library(assay_sdk STATIC
  api.cc api_buffers.cc api_client.cc api_events.cc api_execute.cc api_executables.cc api_serialization.cc
  api_transfer_manager.cc backend.cc donation.cc event.cc partition.cc program.cc sharding.cc
  spread_program.cc stream.cc warn.cc work_queue.cc)
target_link_libraries(assay_sdk PUBLIC assay_compiler)

target_compile_features(assay_sdk PUBLIC cxx_std_20)
add_library(assay::sdk ALIAS assay_sdk)
include(AssayPlugin.cmake)

# What is installed: the same code and all beneath it, in one archive.
add_library(assay_sdk_archive STATIC $<TARGET_OBJECTS:assay_sdk> $<TARGET_OBJECTS:assay_compiler>
  $<TARGET_OBJECTS:assay_ir> $<TARGET_OBJECTS:assay_base>)
target_compile_features(assay_sdk_archive PUBLIC cxx_std_20)
target_link_libraries(assay_sdk_archive PUBLIC Threads::Threads PRIVATE fmt::fmt)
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
