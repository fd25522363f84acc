if(NOT TARE_TESTS)
  return()
endif()

add_library(compact_test_plugin MODULE EXCLUDE_FROM_ALL plugin.cc)
target_link_libraries(compact_test_plugin PRIVATE tare::compact)

add_executable(compact_soak EXCLUDE_FROM_ALL soak.cc)
target_link_libraries(compact_soak PRIVATE tare::compact_reader fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(compact_soak PRIVATE
                           TARE_TEST_PLUGIN="$<TARGET_FILE:compact_test_plugin>")
add_dependencies(compact_soak compact_test_plugin)
add_dependencies(tests compact_soak)
add_test(NAME compact_soak COMMAND compact_soak)
set_tests_properties(compact_soak PROPERTIES LABELS plain TIMEOUT 300)

add_executable(compact_trigger_cost EXCLUDE_FROM_ALL trigger_cost.cc)
target_link_libraries(compact_trigger_cost PRIVATE tare::compact)

# The tuned fast paths with the fallback for CPU context, as under valgrind or an old glibc.
add_test(NAME compact_without_rseq COMMAND compact_test --gtest_filter=Stress*:Trace.*)
set_tests_properties(compact_without_rseq PROPERTIES LABELS plain TIMEOUT 300
                     ENVIRONMENT GLIBC_TUNABLES=glibc.pthread.rseq=0)

find_program(TARE_VALGRIND valgrind)
if(TARE_VALGRIND AND NOT TARE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME compact_rseq_stand_in_under_valgrind
           COMMAND "${TARE_VALGRIND}" --tool=none --quiet --fair-sched=yes
                   $<TARGET_FILE:compact_test> --gtest_filter=RseqStandIn.*)
  set_tests_properties(compact_rseq_stand_in_under_valgrind PROPERTIES LABELS plain TIMEOUT 300)
endif()

# The library as it is on any other processor. One unity file keeps the second build short.
list(TRANSFORM library_sources PREPEND ../ OUTPUT_VARIABLE portable_library)
list(TRANSFORM reader_sources PREPEND ../ OUTPUT_VARIABLE portable_reader)
add_executable(compact_portable_test EXCLUDE_FROM_ALL ../stress_test.cc ../suspend_test.cc
               support.cc ${portable_library} ${portable_reader})
target_link_libraries(compact_portable_test PRIVATE tare::base fmt::fmt GTest::gtest_main
                      "${TARE_ZSTD_LIBRARY}")
target_link_options(compact_portable_test PRIVATE LINKER:--wrap=clock_gettime)
target_compile_definitions(compact_portable_test PRIVATE TARE_PORTABLE)
set_target_properties(compact_portable_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(tests compact_portable_test)
add_test(NAME compact_portable COMMAND compact_portable_test)
set_tests_properties(compact_portable PROPERTIES LABELS plain TIMEOUT 300)
