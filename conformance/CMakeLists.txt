find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
find_library(MPC_LIBRARY mpc REQUIRED)  # It has no file for pkg-config.
pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)

# Code that mostly waits for a plugin is not worth the optimiser's time.
set(unoptimized -O0)

add_library(assay_reference STATIC
  reference/collectives.cc reference/complex_functions.cc reference/elementwise.cc reference/process_grid.cc
  reference/interpreter.cc
  reference/linear_algebra.cc reference/movement.cc reference/product_layout.cc reference/products.cc
  reference/quantized.cc reference/random.cc reference/real_functions.cc reference/reductions.cc
  reference/scalar.cc reference/sorting.cc reference/tensor.cc reference/tracking.cc reference/wide.cc)
target_link_libraries(assay_reference PUBLIC assay_internals PRIVATE ${MPC_LIBRARY} PkgConfig::MPFR)

add_library(assay_check STATIC
  check/each_process.cc check/files.cc check/judge.cc check/rewrite.cc check/run_parallel.cc)
target_link_libraries(assay_check PUBLIC assay_test_internals)

add_library(assay_programs STATIC
  programs/forms.cc programs/problem.cc programs/splice.cc
  programs/examine/examiner.cc programs/examine/failure.cc
  programs/generate/algebra_rules.cc programs/generate/bodies.cc programs/generate/chain.cc
  programs/generate/control_rules.cc programs/generate/coverage.cc programs/generate/draft.cc
  programs/generate/collectives.cc programs/generate/meshes.cc programs/generate/spread.cc
  programs/generate/elementwise_rules.cc programs/generate/generate.cc
  programs/generate/indexing_rules.cc programs/generate/inputs.cc programs/generate/movement_rules.cc
  programs/generate/reduction_rules.cc programs/generate/rules.cc programs/generate/style.cc
  programs/judge/bounded.cc programs/judge/elementwise.cc programs/judge/functions.cc
  programs/judge/misses.cc programs/judge/quantized.cc programs/judge/tracked.cc programs/judge/ulp.cc
  programs/shrink/attributes.cc programs/shrink/axes.cc programs/shrink/edits.cc programs/shrink/links.cc
  programs/shrink/repro.cc programs/shrink/shrink.cc)
target_link_libraries(assay_programs PUBLIC assay_check assay_policy assay_reference)
if(NOT ASSAY_SANITIZERS)
  target_compile_options(assay_programs PRIVATE $<$<CONFIG:Release>:-O1>)
endif()

add_library(assay_zoo STATIC
  models/zoo/layers.cc models/zoo/net.cc models/zoo/residual_conv_net.cc models/zoo/training_step.cc
  models/zoo/transformer_block.cc models/zoo/zoo.cc)
target_link_libraries(assay_zoo PUBLIC assay_programs)
target_compile_options(assay_zoo PRIVATE ${unoptimized})

add_library(assay_models STATIC
  models/cause.cc models/compare.cc models/inspector.cc models/model.cc models/narrow.cc models/parts.cc
  models/reproducer.cc models/shadows.cc models/survey.cc models/walk.cc
  models/judge/elements.cc models/judge/nudge.cc models/judge/numbers.cc models/judge/product.cc
  models/judge/reduction.cc models/judge/scorer.cc models/judge/screen.cc models/judge/solver.cc
  models/judge/sums.cc models/judge/verdict.cc)
target_link_libraries(assay_models PUBLIC assay_programs)
if(NOT ASSAY_SANITIZERS)
  # These loops see every element of every op, and must be vectorised.
  set_source_files_properties(models/judge/nudge.cc models/judge/numbers.cc models/judge/screen.cc
    PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-fno-trapping-math>")
endif()

add_library(assay_data_suites OBJECT
  suites/case.cc suites/case_fixture.cc suites/host.cc suites/host_relay.cc suites/long_work.cc
  suites/raw_calls.cc suites/spread_program.cc suites/workloads.cc
  suites/numerics/model_case.cc suites/numerics/operands.cc suites/numerics/problem_case.cc
  suites/numerics/product_probe.cc
  suites/numerics/grids/collective_sizes.cc suites/numerics/grids/collectives.cc suites/numerics/grids/sharded.cc
  suites/numerics/cases/elementwise.cc suites/numerics/cases/generated.cc suites/numerics/cases/indexing.cc
  suites/numerics/cases/large.cc suites/numerics/cases/linear_algebra.cc suites/numerics/cases/model_sizes.cc
  suites/numerics/cases/movement.cc suites/numerics/cases/precision.cc suites/numerics/cases/quantized.cc
  suites/numerics/cases/random_numbers.cc
  suites/numerics/cases/reductions.cc suites/numerics/cases/regressions.cc
  suites/numerics/cases/rewrites.cc
  suites/numerics/cases/sparse.cc suites/numerics/cases/structure.cc suites/numerics/cases/table.cc
  suites/numerics/cases/traced.cc suites/numerics/cases/transfers.cc
  suites/numerics/sweep/screen.cc suites/numerics/sweep/sweep.cc suites/numerics/sweep/tally.cc
  suites/performance/bench.cc suites/performance/dense.cc suites/performance/dispatch.cc suites/performance/growth.cc
  suites/performance/layers.cc suites/performance/operations.cc suites/performance/overheads.cc
  suites/performance/ratios.cc suites/performance/sparse.cc suites/performance/whole_models.cc)
# The regression programs are files that `assay check` can run too, and go into the program as text.
set(regressions "${CMAKE_CURRENT_SOURCE_DIR}/suites/numerics/regressions")
file(GLOB regression_files CONFIGURE_DEPENDS "${regressions}/*.mlir")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${regression_files})
set(rows "")
foreach(path IN LISTS regression_files)
  cmake_path(GET path STEM name)
  file(READ "${path}" text)
  string(APPEND rows "{\"${name}\", R\"mlir(${text})mlir\"},\n")
endforeach()
file(CONFIGURE OUTPUT regressions.inc CONTENT "@rows@" @ONLY)
target_include_directories(assay_data_suites PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(assay_data_suites PUBLIC assay_models assay_zoo PRIVATE ${CMAKE_DL_LIBS})
if(NOT ASSAY_SANITIZERS)
  target_compile_options(assay_data_suites PRIVATE $<$<CONFIG:Release>:-O1>)
  # These loops see billions of elements, and must be vectorised.
  set_source_files_properties(suites/numerics/sweep/screen.cc suites/numerics/sweep/sweep.cc
    PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-fno-trapping-math>")
endif()

add_library(assay_call_suites OBJECT
  suites/abi/aliasing.cc suites/abi/buffers.cc suites/abi/clients.cc suites/abi/devices.cc suites/abi/executables.cc
  suites/abi/extensions.cc suites/abi/grids.cc suites/abi/host_callbacks.cc suites/abi/made_buffers.cc
  suites/abi/memories.cc suites/abi/topologies.cc
  suites/abi/jax.cc suites/abi/jax_calls.cc suites/abi/misuse.cc suites/abi/process.cc
  suites/abi/sharing.cc suites/abi/structs.cc suites/abi/table.cc
  suites/async/callbacks.cc suites/async/collectives.cc suites/async/dispatch.cc suites/async/errors.cc suites/async/exit.cc
  suites/async/gate.cc suites/async/lifetimes.cc suites/async/threads.cc suites/async/transfers.cc
  suites/warnings/degraded.cc suites/warnings/listener.cc suites/warnings/silence.cc)
target_link_libraries(assay_call_suites PUBLIC assay_check assay_policy assay_reference)
target_compile_options(assay_call_suites PRIVATE ${unoptimized})

# It is linked whole, because cases register themselves and nothing refers to them.
add_library(assay_suites STATIC)
target_link_libraries(assay_suites PUBLIC assay_call_suites assay_data_suites)
set(whole_suites "$<LINK_LIBRARY:WHOLE_ARCHIVE,assay_suites>")

# The pages' styles and scripts are files of their own, which go into the program as text.
foreach(part page/common.css page/common.js page/page.css page/page.js scoreboard/board.css scoreboard/board.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/${part})
  file(READ report/${part} text)
  cmake_path(GET part FILENAME name)
  string(REPLACE "." "_" name ${name})
  file(CONFIGURE OUTPUT ${name}.inc CONTENT [[R"page(@text@)page"]] @ONLY)
endforeach()
add_library(assay_report STATIC
  report/bench_formats.cc report/case_id.cc report/causes.cc report/certificate.cc report/diff.cc
  report/journal.cc report/json.cc report/junit.cc report/log.cc report/markdown.cc report/merge.cc
  report/pjrt_calls.cc report/report.cc report/same_run.cc report/sha256.cc report/timing.cc
  report/page/document.cc report/page/html.cc
  report/scoreboard/columns.cc report/scoreboard/defects.cc report/scoreboard/encode.cc
  report/scoreboard/findings.cc report/scoreboard/scoreboard.cc report/scoreboard/sources.cc
  report/scoreboard/tables.cc)
target_include_directories(assay_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/faults")
target_link_libraries(assay_report PUBLIC assay_internals PRIVATE nlohmann_json::nlohmann_json PkgConfig::NETTLE)
target_compile_options(assay_report PRIVATE ${unoptimized})

add_library(assay_policy STATIC
  policy/exact_ops.cc policy/profile.cc policy/requirements.cc policy/waivers.cc)
target_link_libraries(assay_policy PUBLIC assay_report assay_test_internals)
if(NOT ASSAY_SANITIZERS)
  target_compile_options(assay_policy PRIVATE $<$<CONFIG:Release>:-O1>)
endif()

add_library(assay_engine STATIC
  engine/batch.cc engine/blame.cc engine/cause_files.cc engine/conclusion.cc engine/config_run.cc
  engine/file_watch.cc engine/filter.cc engine/foreground.cc engine/jax_settings.cc
  engine/quiet_run.cc engine/recipes.cc engine/repeat.cc engine/repro_file.cc engine/setup.cc engine/shard.cc
  engine/shell.cc engine/target.cc engine/topology.cc engine/user_program.cc
  engine/commands/certify.cc engine/commands/check.cc engine/commands/compare.cc engine/commands/debug.cc
  engine/commands/fuzz.cc engine/commands/merge.cc engine/commands/record.cc engine/commands/selftest.cc
  engine/commands/ulp.cc engine/commands/use_program.cc
  engine/bench/baseline.cc engine/bench/bench.cc engine/bench/judging.cc engine/bench/model.cc
  engine/fuzz/campaign.cc engine/fuzz/memory.cc engine/fuzz/novelty.cc engine/fuzz/search.cc
  runner/backtrace.cc runner/call_record.cc runner/failure_result.cc runner/generated.cc runner/launcher.cc
  runner/model_cases.cc runner/parallel.cc runner/process.cc runner/program_server.cc runner/protocol.cc
  runner/remote_backend.cc runner/step.cc runner/supervisor.cc runner/verdict.cc runner/worker.cc)
target_link_libraries(assay_engine PUBLIC assay_defects assay_inputs assay_recording ${whole_suites}
  PRIVATE absl::symbolize PkgConfig::HWLOC nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
# Each timed call passes through it.
set_source_files_properties(runner/call_record.cc PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>")
target_compile_definitions(assay_engine PUBLIC ASSAY_VERSION="${Assay_VERSION}")
target_compile_options(assay_engine PRIVATE ${unoptimized})

add_executable(assay
  cli/bench_command.cc cli/case_commands.cc cli/console.cc cli/debug_command.cc cli/list_commands.cc cli/main.cc
  cli/program_commands.cc cli/record_command.cc cli/report_commands.cc cli/requirements_command.cc cli/shared_flags.cc)
target_link_libraries(assay PRIVATE assay_engine CLI11::CLI11)
target_compile_options(assay PRIVATE ${unoptimized})
add_executable(assay::assay ALIAS assay)

add_subdirectory(faults)
add_subdirectory(record)
add_dependencies(assay assay_catalogue assay_faults assay_faults_exporting assay_faults_needy assay_record)

assay_add_tool(convert_numbers SOURCES reference/convert_tool.cc LIBRARIES assay_reference)
assay_add_tool(check_reference SOURCES check/check_reference.cc LIBRARIES assay_check assay_reference)

if(ASSAY_BUILD_TESTS)
  add_library(assay_command_testing STATIC cli/testing/command.cc)
  target_link_libraries(assay_command_testing PUBLIC assay_testing PRIVATE nlohmann_json::nlohmann_json)
  target_compile_options(assay_command_testing PRIVATE ${unoptimized})
  assay_add_test(zoo_test SOURCES models/zoo/zoo_test.cc LIBRARIES assay_zoo assay_testing)
  assay_add_test(backends_test END_TO_END SIDE_BY_SIDE
    SOURCES cli/end_to_end/backends_test.cc LIBRARIES assay_command_testing assay_reference NEEDS assay)
endif()

if(TARGET assay_cpu)
  assay_add_tool(ulp_benchmark SOURCES suites/numerics/sweep/ulp_benchmark.cc suites/host.cc
    LIBRARIES assay_internals Threads::Threads ${CMAKE_DL_LIBS} NEEDS assay assay_cpu)
  set_source_files_properties(suites/numerics/sweep/ulp_benchmark.cc PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
  assay_add_test(conformance_test
    SOURCES check/check_test.cc reference/reference_test.cc report/log_test.cc report/timing_test.cc
            models/compare_test.cc models/judge/verdict_test.cc
            programs/examine/examiner_test.cc programs/generate/generate_test.cc programs/judge/misses_test.cc
            programs/judge/tracked_test.cc
            programs/shrink/shrink_test.cc runner/protocol_test.cc
            suites/async/cpu_async_test.cc suites/cpu_plugin_test.cc suites/grids_test.cc
            suites/numerics/formats_test.cc
            suites/numerics/numerics_test.cc suites/suites_test.cc
            engine/batch_test.cc engine/blame_test.cc engine/bench/bench_test.cc engine/commands/selftest_test.cc
            engine/filter_test.cc engine/shard_test.cc engine/shell_test.cc
    LIBRARIES assay_engine assay_testing rapidcheck
    NEEDS assay_cpu)
  assay_add_test(command_test END_TO_END SIDE_BY_SIDE
    ALONE "Bench.FailsWhatIsSlower*:Selftest.CatchesADefectForEveryRequirement"
    SOURCES
      cli/end_to_end/adapters_test.cc cli/end_to_end/bridge_test.cc
      cli/end_to_end/application_test.cc cli/end_to_end/bench_test.cc cli/end_to_end/certificate_test.cc
      cli/end_to_end/commands_test.cc cli/end_to_end/disturbed_runs_test.cc cli/end_to_end/fuzz_test.cc
      cli/end_to_end/compare_test.cc cli/end_to_end/compile_only_test.cc cli/end_to_end/verdicts_test.cc
      cli/end_to_end/merge_test.cc cli/end_to_end/numerics_commands_test.cc
      cli/end_to_end/inputs_test.cc cli/end_to_end/record_test.cc cli/end_to_end/scoreboard_test.cc
      cli/end_to_end/programs_test.cc cli/end_to_end/several_devices_test.cc
      cli/end_to_end/waivers_test.cc faults/defects_test.cc
      faults/model_defects_test.cc
      programs/generate/coverage_test.cc runner/long_runs_test.cc runner/supervisor_test.cc
    LIBRARIES assay_command_testing assay_engine assay_inputs_testing
    NEEDS application assay assay_bridge assay_cpu stub_dependency)
  if(ASSAY_INSTALL AND ASSAY_BUILD_TESTS)
    assay_add_tool(probe_test SOURCES harness/testing/probe_test.cc LIBRARIES assay::test)
    target_compile_options(probe_test PRIVATE ${unoptimized})
    assay_add_test(macros_test END_TO_END
      SOURCES harness/macros_test.cc LIBRARIES assay_command_testing
      NEEDS assay assay_catalogue assay_plugins probe_test)
  endif()
  if(ASSAY_SANITIZERS)
    add_test(NAME async_suite COMMAND assay certify --suite async --config cpu --config cpu_x8 --timeout 240)
    set_tests_properties(async_suite PROPERTIES LABELS async)
  endif()
endif()
