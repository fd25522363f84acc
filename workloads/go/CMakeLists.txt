# Nothing is compiled here. The sources go beside the other subjects with their builder, which
# `tare` runs when it needs them, so the Go that counts is the one on PATH at that time.
file(GLOB_RECURSE go_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.go)
list(FILTER go_files EXCLUDE REGEX "_test[.]go$")
list(APPEND go_files go.mod build)
set(go_folder "${CMAKE_BINARY_DIR}/subjects/go")
file(CONFIGURE OUTPUT files.txt CONTENT "${go_files}")  # Changes when a file comes or goes.
list(TRANSFORM go_files PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" OUTPUT_VARIABLE go_sources)
add_custom_command(OUTPUT "${go_folder}/build" VERBATIM COMMENT "Copying the Go ports"
                   COMMAND "${CMAKE_COMMAND}" -E rm -rf "${go_folder}"
                   COMMAND "${CMAKE_COMMAND}" -E make_directory "${go_folder}"
                   COMMAND cp --parents ${go_files} "${go_folder}"
                   WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                   DEPENDS ${go_sources} "${CMAKE_CURRENT_BINARY_DIR}/files.txt")
add_custom_target(null+go ALL DEPENDS "${go_folder}/build")
add_dependencies(tare_subjects_programs null+go)
cmake_language(DEFER DIRECTORY "${tare_SOURCE_DIR}" CALL add_dependencies tare null+go)
_tare_add_builder(go subjects/go/build)

if(TARE_TESTS)
  add_test(NAME go_ports COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test" "${CMAKE_BINARY_DIR}"
                                 "${TARE_TEST_DATA}")
  set_tests_properties(go_ports PROPERTIES LABELS plain TIMEOUT 900 SKIP_RETURN_CODE 77)
endif()
