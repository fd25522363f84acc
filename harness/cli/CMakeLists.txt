find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(tare decode.cc doctor.cc list.cc main.cc output.cc output_json.cc probe.cc
               probe_json.cc probe_text.cc profile.cc report.cc run.cc)
# The linker keeps the first copy of each inline function, std::string's among them. Unoptimised
# copies would halve the speed of decoding, so the runner's come late and this target's are optimised.
target_link_libraries(tare PRIVATE tare::profile tare::decode tare::html tare::table tare::runner
                      CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_options(tare PRIVATE $<$<CONFIG:Release>:-O1>)
# Beside the manifest.
set_target_properties(tare PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${tare_BINARY_DIR}")
tare_compile_as_one(tare)

tare_test(cli
          SOURCES doctor_test.cc faults_test.cc kept_traces_test.cc probe_test.cc
                  real_subjects_test.cc run_test.cc testing/fixture.cc
          LIBRARIES tare::runner fmt::fmt nlohmann_json::nlohmann_json
          DEPENDS tare fake_subject subjects)
if(TARE_TESTS)
  add_executable(fake_subject EXCLUDE_FROM_ALL testing/fake_subject.cc)
  target_link_libraries(fake_subject PRIVATE tare::base fmt::fmt)
  target_compile_definitions(cli_test PRIVATE TARE_FAKE_SUBJECT="$<TARGET_FILE:fake_subject>")
  target_compile_options(cli_test PRIVATE -O0)
endif()
