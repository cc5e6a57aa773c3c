add_executable(first_program first_program.cc)
target_link_libraries(first_program PRIVATE assay::core)
set_target_properties(first_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${ASSAY_TEST_DIR}")

foreach(config cpu xla_cpu)
  add_test(NAME first_program_${config} COMMAND first_program "cuda:0,${config}")
  set_tests_properties(first_program_${config} PROPERTIES
    LABELS end_to_end PASS_REGULAR_EXPRESSION "${config}:0 gave 1 4 9\n")
endforeach()

# The projects beside this are built against an installed Assay, by macros_test. This is for the linter.
add_library(example_app OBJECT EXCLUDE_FROM_ALL application/app.cc)
target_link_libraries(example_app PRIVATE assay::core)
if(TARGET assay::test)
  add_library(example_square_test OBJECT EXCLUDE_FROM_ALL project/square_test.cc)
  target_link_libraries(example_square_test PRIVATE assay::test)
endif()
