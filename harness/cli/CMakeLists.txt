find_package(CLI11 REQUIRED)

add_executable(tare calibrate.cc command.cc compare.cc completion.cc conform.cc decode.cc describe.cc
               doctor.cc figures.cc gate.cc import.cc list.cc main.cc merge.cc output.cc probe.cc
               profile.cc report.cc run.cc)
# The flag parser is slow to compile, and rarely changes.
set_source_files_properties(main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(tare
                      PRIVATE tare::conform tare::traces tare::figures tare::gate tare::history
                              tare::import tare::measure tare::page tare::terminal CLI11::CLI11
                              fmt::fmt tare::formats)
# Beside the manifest.
set_target_properties(tare PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${tare_BINARY_DIR}")
tare_compile_as_one(tare)
add_dependencies(tare tare-calibration-benchmark tare-command tare-peak-rss)

tare_test(cli SOURCES *_test.cc LIBRARIES tare::cli_fixture tare::measure tare::formats
          DEPENDS subjects)
if(TARE_TESTS)
  add_executable(fake_subject EXCLUDE_FROM_ALL testing/fake_subject.cc)
  target_link_libraries(fake_subject PRIVATE tare::base fmt::fmt)
  tare_library(cli_fixture SOURCES testing/fixture.cc PUBLIC tare::launch fmt::fmt GTest::gtest)
  set_target_properties(tare_cli_fixture PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_options(tare_cli_fixture PRIVATE -O0)
  target_compile_definitions(tare_cli_fixture PRIVATE TARE_BINARY_DIR="${tare_BINARY_DIR}"
                             PUBLIC TARE_FAKE_SUBJECT="$<TARGET_FILE:fake_subject>")
  add_dependencies(tare_cli_fixture tare fake_subject)
  add_test(NAME Interface.KeepsWhatWasReleased
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/interface_test.sh" "$<TARGET_FILE:tare>")
  add_test(NAME Gate.RefusesACopyThatLoadsTheNewLibraries
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/copied_build_test.sh" "$<TARGET_FILE:tare>"
                   "${CMAKE_CXX_COMPILER}")
endif()
