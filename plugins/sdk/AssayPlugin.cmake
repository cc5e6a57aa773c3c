# assay_add_plugin(<name> SOURCES ... [LIBRARIES ...]) makes the target assay_<name>, which is
# libassay_<name>.so and exports GetPjrtApi alone. One of the sources defines sdk::CreateBackend.
function(assay_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "Usage: assay_add_plugin(<name> SOURCES <file>... [LIBRARIES <target>...])")
  endif()
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  add_library(assay_${name} MODULE ${arg_SOURCES})
  target_link_libraries(assay_${name} PRIVATE ${arg_LIBRARIES} assay::sdk)
  target_link_options(assay_${name} PRIVATE
    "LINKER:--version-script=${exports}" LINKER:--undefined=GetPjrtApi LINKER:-z,nodelete)
  if(NOT ASSAY_SANITIZERS)
    target_link_options(assay_${name} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(assay_${name} PROPERTIES LINK_DEPENDS "${exports}")
endfunction()
