# LLVM's own CMake package needs a C compiler and its optional libraries; the shared library needs neither.
find_program(ASSAY_LLVM_CONFIG NAMES llvm-config-19 llvm-config)
set(llvm_version "")
if(ASSAY_LLVM_CONFIG)
  execute_process(COMMAND "${ASSAY_LLVM_CONFIG}" --version --includedir --link-shared --libfiles
                  OUTPUT_VARIABLE llvm_facts OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  string(REPLACE "\n" ";" llvm_facts "${llvm_facts}")
  list(POP_FRONT llvm_facts llvm_version llvm_include_dir llvm_library)
endif()
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(CPU_LIBRARIES QUIET IMPORTED_TARGET hwloc sleef openblas lapacke)
endif()

if(NOT llvm_version MATCHES "^19\\.")
  message(STATUS "Backend cpu: not built, because LLVM 19 was not found")
  return()
elseif(NOT CPU_LIBRARIES_FOUND)
  message(STATUS "Backend cpu: not built, because pkg-config did not find all of hwloc, sleef, openblas and lapacke")
  return()
endif()
message(STATUS "Backend cpu: built, with LLVM ${llvm_version}")

# Vectors pass only between functions of one file, so their calling convention does not matter.
add_compile_options(-Wno-psabi)

add_library(assay_host_jit STATIC codegen.cc jit.cc math_library.cc optimizer.cc)
add_library(assay::host_jit ALIAS assay_host_jit)
set_target_properties(assay_host_jit PROPERTIES EXPORT_NAME host_jit)
target_compile_definitions(assay_host_jit PRIVATE ASSAY_VERSION="${Assay_VERSION}")
target_include_directories(assay_host_jit SYSTEM PRIVATE "${llvm_include_dir}")
target_link_libraries(assay_host_jit
  PUBLIC $<BUILD_INTERFACE:assay_sdk> $<INSTALL_INTERFACE:assay_sdk_archive>
  PRIVATE "${llvm_library}" $<BUILD_INTERFACE:PkgConfig::CPU_LIBRARIES> $<INSTALL_INTERFACE:sleef> ${CMAKE_DL_LIBS})

set(vector_sources fft.cc sparse.cc top_k.cc
  products/blocked.cc products/pack.cc products/product.cc products/thin.cc products/tiles.cc)
add_library(assay_cpu_library STATIC blas.cc host_memory.cc thread_pool.cc ${vector_sources})
target_link_libraries(assay_cpu_library PUBLIC assay_host_jit PRIVATE PkgConfig::CPU_LIBRARIES)
if(NOT ASSAY_SANITIZERS)
  set_source_files_properties(${vector_sources}
    PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-ffp-contract=fast")
endif()

assay_add_backend(cpu SOURCES backend.cc lapack.cc LIBRARIES assay_cpu_library PkgConfig::CPU_LIBRARIES)

# Unoptimised, the SDK's archive has a copy of a string function that RapidCheck calls. Taken from
# there, it would bring in the whole of a plugin, so the C++ library comes first.
assay_add_test(cpu_test SOURCES cpu_test.cc products/product_test.cc scatter_test.cc sharing_test.cc test_client.cc
  LIBRARIES assay_cpu_library rapidcheck stdc++ ${CMAKE_DL_LIBS} NEEDS assay_cpu)
if(ASSAY_BUILD_TESTS)
  target_compile_definitions(cpu_test PRIVATE ASSAY_CPU_PLUGIN="$<TARGET_FILE:assay_cpu>")
endif()
