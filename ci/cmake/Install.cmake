# Installing and packaging. The layout is fixed, with no lib64 or multiarch folder, because libassay
# finds its plugins and data from where it is. That is what lets an installed tree be moved.
include(CMakePackageConfigHelpers)

function(assay_install_headers folder)
  list(TRANSFORM ARGN REPLACE ".+" "${folder}/\\0.h")
  install(FILES ${ARGN} DESTINATION include/assay/${folder})
endfunction()

function(assay_install_pkg_config name)
  configure_file(ci/cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION lib/pkgconfig)
endfunction()

# The component `kit` is what ci/kit takes: the command, and the plugins for devices.
install(TARGETS assay_core EXPORT AssayCore
  LIBRARY DESTINATION lib COMPONENT kit NAMELINK_COMPONENT Unspecified INCLUDES DESTINATION include)
install(TARGETS assay_core_static EXPORT AssayStatic ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT AssayStatic NAMESPACE assay:: DESTINATION lib/cmake/Assay)
install(TARGETS assay_catalogue RUNTIME DESTINATION bin)
assay_install_headers(core assay)
assay_install_headers(core/base array array_type element_type error flags npy option pjrt_warnings_extension warning)
assay_install_headers(core/config config)
assay_install_headers(core/runtime buffer device dlpack executable future program runtime sharded_array)
assay_install_headers(core/sparse array ops)
assay_install_headers(core/trace control exported jit ops random tensor tree)
install(DIRECTORY configs/ DESTINATION share/assay COMPONENT kit)
install(FILES LICENSE README.md DESTINATION share/doc/assay COMPONENT kit)
install(DIRECTORY docs DESTINATION share/doc/assay COMPONENT kit)
assay_install_pkg_config(assay)

foreach(plugin cpu opencl cuda level_zero faults faults_exporting faults_needy)
  if(TARGET assay_${plugin})
    set_target_properties(assay_${plugin} PROPERTIES INSTALL_RPATH "")
    set(component kit)
    if(plugin MATCHES "cpu|faults")
      set(component Unspecified)
    endif()
    install(TARGETS assay_${plugin} LIBRARY DESTINATION lib/assay COMPONENT ${component})
  endif()
endforeach()
if(TARGET assay)
  install(TARGETS assay EXPORT AssayCore RUNTIME DESTINATION bin COMPONENT kit)
endif()
install(EXPORT AssayCore NAMESPACE assay:: DESTINATION lib/cmake/Assay)

if(TARGET assay_sdk)
  install(TARGETS assay_sdk_archive EXPORT AssaySdk ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
  assay_install_headers(plugins/sdk backend warn)
  assay_install_headers(plugins/compiler kernel source target)
  install(FILES plugins/sdk/AssayPlugin.cmake plugins/sdk/exports.map DESTINATION lib/cmake/Assay)
  if(TARGET assay_host_jit)
    install(TARGETS assay_host_jit EXPORT AssaySdk ARCHIVE DESTINATION lib)
    assay_install_headers(plugins/cpu jit)
    install(DIRECTORY plugins/skeleton DESTINATION share/assay)
  endif()
  install(EXPORT AssaySdk NAMESPACE assay:: DESTINATION lib/cmake/Assay)
endif()

if(TARGET assay_test)
  install(TARGETS assay_harness assay_test EXPORT AssayTest
    LIBRARY DESTINATION lib COMPONENT kit NAMELINK_COMPONENT Unspecified ARCHIVE DESTINATION lib)
  install(EXPORT AssayTest NAMESPACE assay:: DESTINATION lib/cmake/Assay)
  assay_install_headers(conformance/harness features fixture held_buffer matchers run_all_tests test warning_log)
  install(FILES conformance/harness/AssayTesting.cmake DESTINATION lib/cmake/Assay)
  assay_install_pkg_config(assay-test)

  # Bazel compiles assay_test itself, with the user's GoogleTest.
  install(DIRECTORY bazel/ DESTINATION share/assay/bazel)
  get_target_property(sources assay_test SOURCES)
  list(APPEND sources assertions.h compare.h download.h environment.h launch.h)
  list(TRANSFORM sources PREPEND conformance/harness/)
  install(FILES ${sources} DESTINATION share/assay/src/assay/conformance/harness)
endif()

write_basic_package_version_file(AssayConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ci/cmake/AssayConfig.cmake "${PROJECT_BINARY_DIR}/AssayConfigVersion.cmake"
  DESTINATION lib/cmake/Assay)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME assay)
set(CPACK_PACKAGE_CONTACT "The Assay project")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_DESCRIPTION
  "Assay loads device backends as PJRT plugins, and checks their numerics, warnings, asynchrony and ABI.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libgmock-dev, ocl-icd-libopencl1")
# One of selftest's plugins lacks this library on purpose.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}/conformance/faults")
include(CPack)
