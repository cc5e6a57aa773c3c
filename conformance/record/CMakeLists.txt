# Whatever links this links core too.
add_library(assay_recording STATIC folder.cc journal.cc recording.cc settings.cc)
target_include_directories(assay_recording PUBLIC "${PROJECT_BINARY_DIR}/include")
target_link_libraries(assay_recording PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(assay_recording PRIVATE ${unoptimized})

add_library(assay_record MODULE device_data.cc plugin.cc recorder.cc store.cc)
target_link_libraries(assay_record PRIVATE assay_recording assay_core_static)
target_compile_options(assay_record PRIVATE ${unoptimized})
target_link_options(assay_record PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(assay_record PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${ASSAY_PLUGIN_DIR}")
