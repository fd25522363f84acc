if(NOT TARE_TESTS)
  return()
endif()

tare_mutants(tracer SOURCES main.cc payload.cc reading.cc reference_tracer.cc ring.cc
             LIBRARIES tare::conformance_tracer)

add_library(tracer_mutants_library MODULE EXCLUDE_FROM_ALL library.cc)
target_link_libraries(tracer_mutants_library PRIVATE tare::contracts)
target_compile_options(tracer_mutants_library PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
set_target_properties(tracer_mutants_library PROPERTIES PREFIX "" OUTPUT_NAME tracer_mutants
                      LIBRARY_OUTPUT_DIRECTORY "${tare_BINARY_DIR}/mutants/tracer")
set_target_properties(tracer_mutants PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(tracer_mutants tracer_mutants_library)

# The same again, interrupting events by a page fault, as on processors other than x86-64.
add_test(NAME Mutants.tracer_portable COMMAND mutant-census "${tare_BINARY_DIR}/mutants/tracer")
set_tests_properties(Mutants.tracer_portable PROPERTIES LABELS plain TIMEOUT 900
                     ENVIRONMENT TARE_PORTABLE=1)
