# Policies, verdicts and their output, for both live and saved measurements.
tare_library(verdicts
             SOURCES compare/compare.cc compare/drift.cc compare/failures.cc compare/figures.cc
                     compare/machines.cc compare/saved.cc compare/saved_slopes.cc
                     compare/stored_conformance.cc
                     merge/identity.cc merge/merge.cc merge/shards.cc
                     output/from_json.cc output/gate_result.cc output/json.cc output/junit.cc
                     output/markdown.cc output/phrases.cc output/table.cc
                     policy/amounts.cc policy/budgets.cc policy/defaults.cc policy/metrics.cc
                     policy/names.cc policy/policy.cc policy/renames.cc
                     sampling/slopes.cc verdict/row.cc verdict/rule.cc
             PUBLIC tare::base tare::gbench tare::results
             PRIVATE tare::import tare::labels tare::measure tare::stats tare::toml fmt::fmt
                     tare::formats)
tare_compile_quickly(tare_verdicts)

set(suite "${tare_SOURCE_DIR}/harness/measure/suites/gate.toml")
file(READ "${suite}" gate_suite)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${suite}")
configure_file(contest/default_suite.cc.in default_suite.cc @ONLY)

# The code that runs OLD and NEW and samples them.
tare_library(gate
             SOURCES calibration/findings.cc calibration/load.cc calibration/recorder.cc
                     calibration/recording.cc calibration/replay.cc
                     contest/cell_work.cc contest/cells.cc contest/conformance.cc
                     contest/contestants.cc contest/gate.cc contest/lineup.cc
                     contest/long_processes.cc contest/plans.cc contest/program.cc
                     contest/program_folders.cc contest/program_listing.cc
                     contest/program_simulation.cc contest/program_timer.cc contest/programs.cc
                     contest/rivals.cc contest/venue.cc
                     sampling/contest.cc sampling/estimate.cc sampling/ledger.cc sampling/outliers.cc
                     sampling/sampler.cc sampling/scoreboard.cc
                     "${CMAKE_CURRENT_BINARY_DIR}/default_suite.cc"
             PUBLIC tare::measure tare::stats tare::verdicts
             PRIVATE tare::labels fmt::fmt tare::formats)
tare_compile_quickly(tare_gate)
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/default_suite.cc"
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

find_package(benchmark REQUIRED)
add_executable(tare-calibration-benchmark calibration/benchmark.cc)
target_link_libraries(tare-calibration-benchmark PRIVATE tare::base benchmark::benchmark)
add_executable(tare-peak-rss contest/peak_rss_main.cc)
set_target_properties(tare-calibration-benchmark tare-peak-rss
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${tare_BINARY_DIR}")

if(TARE_GATE_FAULTS)
  add_subdirectory(testing/faults)
endif()

tare_test(gate
          SOURCES calibration/calibration_test.cc compare/compare_test.cc compare/real_files_test.cc
                  contest/cells_test.cc contest/programs_test.cc contest/real_programs_test.cc
                  merge/merge_test.cc output/output_test.cc policy/policy_test.cc
                  policy/renames_test.cc sampling/sampler_test.cc verdict/rule_test.cc
          LIBRARIES tare::cli_fixture tare::gate tare::labels fmt::fmt
                    tare::formats
          DEPENDS stated_benchmark compact+concurrent null+concurrent)
if(TARE_TESTS)
  add_executable(stated_benchmark EXCLUDE_FROM_ALL compare/testing/stated_benchmark.cc)
  target_link_libraries(stated_benchmark PRIVATE benchmark::benchmark)
  add_subdirectory(testing)
  add_test(NAME Gate.TheScriptAndTemplatesWorkInAnotherRepository
           COMMAND "${tare_SOURCE_DIR}/ci/gate_revision_test.sh" "$<TARGET_FILE:tare>"
                   "$<TARGET_FILE:stated_benchmark>")
endif()
