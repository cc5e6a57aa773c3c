# Drivers for tests, which the configs cuda_emulated and level_zero_emulated use.
add_library(assay_stand_in STATIC calls.cc machine.cc memory.cc operations.cc)
target_link_libraries(assay_stand_in PUBLIC assay_base)
target_compile_options(assay_stand_in PRIVATE -frounding-math -fno-math-errno)
# Their local names and declarations clash with their neighbours'.
set_source_files_properties(level_zero_unused.cc machine.cc spirv.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

function(assay_add_stand_in name file)
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE assay_stand_in)
  target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete)
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file}
    LIBRARY_OUTPUT_DIRECTORY "${ASSAY_PLUGIN_DIR}/stand_ins" LINK_DEPENDS "${exports}")
endfunction()

if(TARGET assay_cuda)
  assay_add_stand_in(cuda_stand_in libcuda.so.1 cuda_driver.cc cuda_libraries.cc ptx.cc ptx_text.cc)
  target_include_directories(cuda_stand_in SYSTEM PRIVATE "${ASSAY_CUDA_INCLUDE_DIR}")
  # The one library is also cuBLAS and cuFFT, under the names that go with the headers' release.
  file(STRINGS "${ASSAY_CUDA_INCLUDE_DIR}/cuda.h" version REGEX "^#define CUDA_VERSION ")
  string(REGEX REPLACE ".* ([0-9]+)[0-9][0-9][0-9].*" "\\1" major "${version}")
  math(EXPR fft_major "${major} - 1")
  file(MAKE_DIRECTORY "${ASSAY_PLUGIN_DIR}/stand_ins")
  foreach(alias libcublas.so.${major} libcufft.so.${fft_major})
    file(CREATE_LINK libcuda.so.1 "${ASSAY_PLUGIN_DIR}/stand_ins/${alias}" SYMBOLIC)
  endforeach()
endif()

find_path(ASSAY_SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp)
if(TARGET assay_level_zero AND ASSAY_SPIRV_INCLUDE_DIR)
  assay_add_stand_in(level_zero_stand_in libze_stand_in.so level_zero_driver.cc level_zero_unused.cc spirv.cc)
  target_include_directories(level_zero_stand_in SYSTEM PRIVATE
    "${ASSAY_LEVEL_ZERO_INCLUDE_DIR}" "${ASSAY_SPIRV_INCLUDE_DIR}")
elseif(TARGET assay_level_zero)
  message(STATUS "The Level Zero stand-in: not built, because spirv/unified1/spirv.hpp was not found")
endif()

assay_add_tool(compile_for_hardware SOURCES compile_for_hardware.cc LIBRARIES assay_accelerator)
foreach(backend cuda level_zero)
  if(TARGET assay_${backend})
    string(TOUPPER ${backend} macro)
    target_compile_definitions(compile_for_hardware PRIVATE ASSAY_WITH_${macro})
    target_link_libraries(compile_for_hardware PRIVATE assay_${backend}_api)
  endif()
endforeach()
