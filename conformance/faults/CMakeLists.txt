# The header has no list of the table's calls that code could use.
file(READ "${ASSAY_PJRT_HEADER_DIR}/pjrt_c_api.h" header)
string(REGEX MATCHALL "_PJRT_API_STRUCT_FIELD\\([ \n]*PJRT_[A-Za-z0-9_]+\\)" calls "${header}")
list(TRANSFORM calls REPLACE "_PJRT_API_STRUCT_FIELD" "ASSAY_CALL")
list(JOIN calls "\n" calls)
file(CONFIGURE OUTPUT pjrt_calls.inc CONTENT "${calls}\n")

add_library(assay_defects STATIC
  abi_defects.cc async_defects.cc behaviours.cc grid_defects.cc model_defects.cc narrow_defects.cc
  numerics_defects.cc optional_call_defects.cc performance_defects.cc planting.cc process_defects.cc removed_calls.cc warning_defects.cc)
target_include_directories(assay_defects PUBLIC "${PROJECT_BINARY_DIR}/include" PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(assay_defects PUBLIC assay_pjrt fmt::fmt Threads::Threads)
target_compile_options(assay_defects PRIVATE ${unoptimized})

add_library(assay_faults_entry OBJECT plugin.cc)
target_link_libraries(assay_faults_entry PUBLIC assay_defects assay_ir ${CMAKE_DL_LIBS})

add_library(assay_faults MODULE)
add_library(assay_faults_exporting MODULE linking_defect.cc)
add_library(assay_faults_needy MODULE linking_defect.cc)
foreach(plugin assay_faults assay_faults_exporting assay_faults_needy)
  target_link_libraries(${plugin} PRIVATE assay_faults_entry)
  target_link_options(${plugin} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${ASSAY_PLUGIN_DIR}")
endforeach()
target_compile_definitions(assay_faults_exporting PRIVATE ASSAY_FAULT_EXPORTS)

# With no run path, the needy plugin cannot find this.
add_library(assay_absent_dependency SHARED linking_defect.cc)
set_target_properties(assay_absent_dependency PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(assay_faults_needy PRIVATE ASSAY_FAULT_NEEDS)
target_link_libraries(assay_faults_needy PRIVATE assay_absent_dependency)
set_target_properties(assay_faults_needy PROPERTIES SKIP_BUILD_RPATH ON)
