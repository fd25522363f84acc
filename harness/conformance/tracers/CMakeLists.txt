tare_library(conformance_tracer
             SOURCES budget_checks.cc checks.cc context_checks.cc cpus.cc crash_checks.cc
                     interrupter.cc lifetime_checks.cc loss_checks.cc moment_checks.cc oracle.cc
                     race_checks.cc script.cc scripted_thread.cc time_checks.cc value_checks.cc
                     wrap_checks.cc
             PUBLIC tare::conformance tare::contracts PRIVATE ${CMAKE_DL_LIBS})

if(TARE_TESTS)
  # As one test, since most of its checks are skipped.
  add_executable(tracer_suite_test EXCLUDE_FROM_ALL gtest_test.cc)
  target_link_libraries(tracer_suite_test PRIVATE tare::conformance_tracer GTest::gtest_main)
  target_compile_options(tracer_suite_test PRIVATE -O0)
  set_target_properties(tracer_suite_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(tests tracer_suite_test)
  add_test(NAME TracerConformance.typed_suite COMMAND tracer_suite_test)
  set_tests_properties(TracerConformance.typed_suite PROPERTIES LABELS plain TIMEOUT 300)
endif()
