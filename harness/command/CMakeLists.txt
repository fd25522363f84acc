file(READ node_preload.js node_preload)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS node_preload.js)
configure_file(node_preload.cc.in node_preload.cc @ONLY)

tare_library(command SOURCES *.cc "${CMAKE_CURRENT_BINARY_DIR}/node_preload.cc"
             PUBLIC tare::import tare::launch PRIVATE tare::counters tare::formats fmt::fmt)

add_executable(tare-command command_main.cc)
target_link_libraries(tare-command PRIVATE tare::command tare::formats tare::subject)
set_target_properties(tare-command PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${tare_BINARY_DIR}")

tare_test(command SOURCES *_test.cc LIBRARIES tare::cli_fixture tare::command)
