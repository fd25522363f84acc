# ci/bench-functions builds this project, which uses tare as any other would.
cmake_minimum_required(VERSION 3.25)
project(bench_functions CXX)

set(TARE_HARNESS OFF CACHE BOOL "")
add_subdirectory(../../../.. tare)

add_executable(count_calls count_calls.cc)
target_link_libraries(count_calls PRIVATE tare::compact_reader)

file(GLOB objects "${CMAKE_BINARY_DIR}/*.o")
foreach(object IN LISTS objects)
  get_filename_component(name "${object}" NAME_WE)
  add_executable(${name}.tare "${object}")
  set_target_properties(${name}.tare PROPERTIES LINKER_LANGUAGE CXX EXCLUDE_FROM_ALL ON)
  target_link_libraries(${name}.tare PRIVATE tare::functions)
endforeach()
