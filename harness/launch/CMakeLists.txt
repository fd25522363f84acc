set(version_file "${CMAKE_CURRENT_BINARY_DIR}/version.cc")
add_custom_target(tare_version BYPRODUCTS "${version_file}" VERBATIM COMMENT "Noting the commit"
                  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${version_file}" "-DVERSION=${tare_VERSION}"
                          "-DSOURCE_DIR=${tare_SOURCE_DIR}"
                          -P "${CMAKE_CURRENT_SOURCE_DIR}/write_version.cmake")

tare_library(launch SOURCES *.cc "${version_file}" PUBLIC tare::base tare::model tare::terminal
             PRIVATE fmt::fmt tare::counter_events tare::formats)
# It changes with every commit.
set_source_files_properties("${version_file}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

tare_test(launch SOURCES launch_test.cc protocol_test.cc LIBRARIES tare::launch)
