find_package(benchmark REQUIRED)
find_path(TARE_CALLGRIND_INCLUDE_DIR valgrind/callgrind.h REQUIRED)

tare_library(subject SOURCES *.cc PUBLIC tare::contracts tare::counters
             PRIVATE benchmark::benchmark tare::json fmt::fmt)
target_include_directories(tare_subject SYSTEM PRIVATE "${TARE_CALLGRIND_INCLUDE_DIR}")

tare_test(subject SOURCES subject_test.cc
          LIBRARIES tare::subject tare::null_tracer tare::moving_collector tare::sinks)
if(TARE_TESTS)
  add_test(NAME Contracts.AMissingPartGetsAShortError COMMAND_EXPAND_LISTS
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/contract_errors_test.sh" "${CMAKE_CXX_COMPILER}"
                   "-I$<JOIN:$<TARGET_PROPERTY:tare_subject,INCLUDE_DIRECTORIES>,;-I>")
endif()
