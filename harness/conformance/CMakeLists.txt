find_package(GTest REQUIRED)

# Both ends of a check's process use this.
tare_library(verdict SOURCES verdict.cc PUBLIC tare::base)

tare_library(conformance SOURCES as_test.cc check.cc program.cc wraparound.cc
             PUBLIC tare::base fmt::fmt PRIVATE tare::json tare::verdict GTest::gtest)

add_subdirectory(soak)
include(mutants/mutants.cmake)
foreach(kind IN ITEMS tracers collectors probes)
  add_subdirectory(${kind})
  add_subdirectory(mutants/${kind})
endforeach()

if(NOT TARE_TESTS)
  return()
endif()

tare_test(conformance SOURCES typed_suite_test.cc LIBRARIES tare::conformance_probe_sink)

foreach(generator "Unix Makefiles" Ninja)
  string(REPLACE "Unix Makefiles" Make tool "${generator}")
  add_test(NAME StaleInputs.${tool}
           COMMAND "${tare_SOURCE_DIR}/ci/stale_inputs_test.sh" "$<TARGET_FILE:tare>" "${generator}")
  set_tests_properties(StaleInputs.${tool} PROPERTIES LABELS plain TIMEOUT 300)
endforeach()

add_dependencies(tests tare_conformance_programs)
add_test(NAME Conformance.EveryPluginKeepsItsPromises COMMAND tare conform)
set_tests_properties(Conformance.EveryPluginKeepsItsPromises PROPERTIES LABELS plain TIMEOUT 1200)
