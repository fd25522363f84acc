foreach(preset IN ITEMS smoke quick full)
  file(READ suites/${preset}.toml suite_${preset})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS suites/${preset}.toml)
endforeach()
configure_file(planning/built_in_suites.cc.in built_in_suites.cc @ONLY)

tare_library(measure
             SOURCES analyses.cc conformance.cc execution.cc fingerprint.cc merge.cc output_folder.cc
                     run.cc
                     planning/choices.cc planning/job.cc planning/kept_traces.cc planning/plan.cc
                     planning/option_value.cc planning/options.cc
                     planning/schedule.cc planning/shard.cc planning/suite.cc
                     repetition/callgrind.cc repetition/callgrind_gaps.cc repetition/checks.cc
                     repetition/counting.cc repetition/preflight.cc repetition/repetition.cc
                     summary/overhead.cc summary/summary.cc
                     "${CMAKE_CURRENT_BINARY_DIR}/built_in_suites.cc"
             PUBLIC tare::conform PRIVATE tare::formats tare::stats tare::toml fmt::fmt)
# ci/probe-cost reads the same file.
file(STRINGS repetition/simulator-tunables tunables REGEX "^glibc")
list(JOIN tunables ":" tunables)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS repetition/simulator-tunables)
target_compile_definitions(tare_measure PRIVATE TARE_SIMULATOR_TUNABLES="${tunables}")
tare_compile_quickly(tare_measure)

tare_test(measure
          SOURCES fingerprint_test.cc planning/shard_test.cc planning/suite_test.cc
                  repetition/callgrind_test.cc summary/summary_test.cc
          LIBRARIES tare::cli_fixture tare::measure)
