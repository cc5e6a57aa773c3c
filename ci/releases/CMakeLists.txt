find_package(nlohmann_json REQUIRED)

assay_add_test(release_programs_test END_TO_END
  SOURCES programs_test.cc LIBRARIES assay_command_testing NEEDS assay assay_plugins assay_sdk_archive assay_test)
assay_add_test(release_files_test END_TO_END
  SOURCES files_test.cc LIBRARIES assay_command_testing assay_policy nlohmann_json::nlohmann_json NEEDS assay assay_cpu)
