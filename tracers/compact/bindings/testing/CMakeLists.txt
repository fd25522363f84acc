enable_language(C)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# The same calls, compiled as C11 and as C++17.
configure_file(c_calls.c c_calls_as_cxx.cc COPYONLY)
add_library(compact_c_calls OBJECT EXCLUDE_FROM_ALL c_calls.c
            "${CMAKE_CURRENT_BINARY_DIR}/c_calls_as_cxx.cc")
set_target_properties(compact_c_calls PROPERTIES CXX_STANDARD 17 EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(compact_c_calls PRIVATE -pedantic)
target_link_libraries(compact_c_calls PRIVATE tare::compact_c)

set(sources c_test.cc format_test.cc ../../testing/support.cc)
find_package(spdlog 1.10 QUIET)
if(spdlog_FOUND)
  list(APPEND sources spdlog_test.cc)
else()
  message(STATUS "The tests of the sink for spdlog are left out: they need libspdlog-dev")
endif()
set(TARE_TEST_OPTIONS -O0)  # These tests take longer to optimise than to run.
tare_test(compact_bindings SANITIZED SOURCES ${sources}
          LIBRARIES tare::compact_reader tare::compact_c compact_c_calls fmt::fmt rapidcheck
                    $<TARGET_NAME_IF_EXISTS:spdlog::spdlog>)

add_test(NAME compact_bad_formats_do_not_compile
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/bad_formats.sh" "${CMAKE_C_COMPILER}" "${CMAKE_CXX_COMPILER}"
                 "-I$<JOIN:$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>;${CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES};${tare_SOURCE_DIR},;-I>"
         COMMAND_EXPAND_LISTS)
set_tests_properties(compact_bad_formats_do_not_compile PROPERTIES LABELS plain TIMEOUT 300)

add_library(compact_cost_c OBJECT EXCLUDE_FROM_ALL cost_c.c)
set_target_properties(compact_cost_c PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(compact_cost_c PRIVATE tare::compact_c)
find_package(benchmark REQUIRED)
add_executable(compact_event_cost EXCLUDE_FROM_ALL cost.cc)
target_link_libraries(compact_event_cost PRIVATE compact_cost_c tare::compact_reader tare::compact_c
                      benchmark::benchmark fmt::fmt)
