# Each folder here is a project of its own, which ci/test-installed builds against an installed
# tare. This file gives tare's own build the C++ programs, and shows ci/lint the plug-ins.

add_executable(flight_recorder compact/flight_recorder.cc)
target_link_libraries(flight_recorder PRIVATE tare::compact)

add_executable(word_tree EXCLUDE_FROM_ALL gc/word_tree.cc)
target_link_libraries(word_tree PRIVATE tare::gc)

find_package(spdlog 1.10 QUIET)
if(spdlog_FOUND)
  add_executable(spdlog_recorder EXCLUDE_FROM_ALL spdlog/spdlog_recorder.cc)
  target_link_libraries(spdlog_recorder PRIVATE tare::compact spdlog::spdlog)
endif()

file(GLOB plugin_files CONFIGURE_DEPENDS */*.h */*.cc)
list(FILTER plugin_files EXCLUDE REGEX "/(compact|gc|spdlog)/[^/]*$")
set_source_files_properties(${plugin_files} PROPERTIES LANGUAGE CXX)
add_library(example_plugins OBJECT EXCLUDE_FROM_ALL ${plugin_files})
target_link_libraries(example_plugins PRIVATE tare::tracer_support tare::workload_support)
