set(suite "${tare_SOURCE_DIR}/harness/measure/suites/gate.toml")
file(READ "${suite}" gate_suite)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${suite}")
configure_file(planning/default_suite.cc.in default_suite.cc @ONLY)

find_library(TARE_DW_LIBRARY dw REQUIRED)
find_path(TARE_DW_INCLUDE_DIR elfutils/libdwfl.h REQUIRED)

tare_library(gate SOURCES */*.cc "${CMAKE_CURRENT_BINARY_DIR}/default_suite.cc"
             PUBLIC tare::import tare::measure tare::stats
             PRIVATE tare::toml fmt::fmt "${TARE_DW_LIBRARY}" "${TARE_ELF_LIBRARY}")
target_include_directories(tare_gate SYSTEM PRIVATE "${TARE_DW_INCLUDE_DIR}")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/default_suite.cc"
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

find_package(benchmark REQUIRED)
add_executable(tare-calibration-benchmark calibration/benchmark_main.cc)
target_link_libraries(tare-calibration-benchmark PRIVATE tare::base benchmark::benchmark)
add_executable(tare-peak-rss planning/peak_rss_main.cc)
set_target_properties(tare-calibration-benchmark tare-peak-rss
                      PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${tare_BINARY_DIR}")

if(TARE_GATE_FAULTS)
  add_subdirectory(testing/faults)
endif()

tare_test(gate SOURCES */*_test.cc
          LIBRARIES tare::cli_fixture tare::gate tare::model fmt::fmt tare::formats
          DEPENDS stated_benchmark compact+concurrent null+concurrent)
if(TARE_TESTS)
  add_executable(stated_benchmark EXCLUDE_FROM_ALL compare/testing/stated_benchmark.cc)
  target_link_libraries(stated_benchmark PRIVATE benchmark::benchmark)
  add_subdirectory(testing)
  add_test(NAME Gate.TheScriptAndTemplatesWorkInAnotherRepository
           COMMAND "${tare_SOURCE_DIR}/ci/gate_revision_test.sh" "$<TARGET_FILE:tare>"
                   "$<TARGET_FILE:stated_benchmark>")
endif()
