# Builds assay_catalogue while CMake configures.

set(ASSAY_CATALOGUE_TOOL "" CACHE FILEPATH "An assay_catalogue that runs on this machine, for cross-compiling")
set(tool "${ASSAY_CATALOGUE_TOOL}")
if(NOT tool)
  set(tool "${PROJECT_BINARY_DIR}/lib/assay_catalogue")  # Beside libassay, so it finds the same folders.
  set(sources base/array_type base/error base/file base/flags base/option base/text config/catalogue
    config/catalogue_tool config/describe config/device_filter config/install_paths config/selection
    config/toml_file config/variables ir/ops)
  list(TRANSFORM sources REPLACE ".+" "#include \"assay/core/\\0.cc\"\n")
  string(JOIN "" program ${sources})

  file(GLOB inputs base/*.h base/*.cc config/*.h config/*.cc ir/ops.*)
  set(stale TRUE)
  if(EXISTS "${tool}")
    set(stale FALSE)
    foreach(input IN LISTS inputs)
      if("${input}" IS_NEWER_THAN "${tool}")
        set(stale TRUE)
      endif()
    endforeach()
  endif()
  if(stale)
    message(STATUS "Assay: building the tool that reads catalogues")
    set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
    try_compile(built SOURCE_FROM_VAR assay_catalogue.cc program NO_CACHE
      CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${PROJECT_BINARY_DIR}/include"
      COMPILE_DEFINITIONS -DBOOST_DLL_USE_STD_FS CXX_STANDARD 20
      LINK_LIBRARIES fmt::fmt Boost::headers tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS}
      OUTPUT_VARIABLE log COPY_FILE "${tool}")
    if(NOT built)
      message(FATAL_ERROR "Assay could not build the tool that reads catalogues:\n${log}")
    endif()
  endif()
endif()
set_property(GLOBAL PROPERTY ASSAY_CATALOGUE_TOOL "${tool}")
set_property(GLOBAL PROPERTY ASSAY_DEFAULT_CATALOGUE "${PROJECT_BINARY_DIR}/share/assay/default.toml")
