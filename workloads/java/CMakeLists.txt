# Nothing is compiled here. The sources go beside the other subjects with their builder, which
# `tare` runs when it needs them, so the JDK that counts is the one on PATH at that time.
file(GLOB java_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" tare/*.java)
list(APPEND java_files build)
set(java_folder "${CMAKE_BINARY_DIR}/subjects/java")
file(CONFIGURE OUTPUT files.txt CONTENT "${java_files}")  # Changes when a file comes or goes.
list(TRANSFORM java_files PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" OUTPUT_VARIABLE java_sources)
add_custom_command(OUTPUT "${java_folder}/build" VERBATIM COMMENT "Copying the Java ports"
                   COMMAND "${CMAKE_COMMAND}" -E rm -rf "${java_folder}/tare"
                   COMMAND cp --parents ${java_files} "${java_folder}"
                   WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                   DEPENDS ${java_sources} "${CMAKE_CURRENT_BINARY_DIR}/files.txt")
add_custom_target(java_ports ALL DEPENDS "${java_folder}/build")
add_dependencies(java_ports tare-java)
add_dependencies(tare_subjects_programs java_ports)
cmake_language(DEFER DIRECTORY "${tare_SOURCE_DIR}" CALL add_dependencies tare java_ports)

foreach(collector g1 zgc shenandoah parallel)
  configure_file(builder.in "${java_folder}/build-${collector}" @ONLY
                 FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                  WORLD_READ WORLD_EXECUTE)
  _tare_add_builder(${collector} subjects/java/build-${collector})
endforeach()

if(TARE_TESTS)
  add_test(NAME java_ports COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test" "${CMAKE_BINARY_DIR}")
  set_tests_properties(java_ports PROPERTIES LABELS plain TIMEOUT 900 SKIP_RETURN_CODE 77)
endif()
