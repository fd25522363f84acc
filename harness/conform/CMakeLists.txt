tare_library(conform SOURCES *.cc PUBLIC tare::machine PRIVATE tare::verdict fmt::fmt tare::formats)

if(NOT TARE_TESTS)
  return()
endif()

add_executable(mutant-census EXCLUDE_FROM_ALL census_main.cc)
target_link_libraries(mutant-census PRIVATE tare::conform fmt::fmt)
set_target_properties(mutant-census PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${tare_BINARY_DIR}")

add_executable(fake_conformance EXCLUDE_FROM_ALL testing/fake_program.cc)
target_link_libraries(fake_conformance PRIVATE tare::conformance ${CMAKE_DL_LIBS})
target_compile_options(fake_conformance PRIVATE -O0)
add_library(fake_library MODULE EXCLUDE_FROM_ALL testing/fake_library.cc)

tare_test(conform SOURCES cache_test.cc conform_test.cc
          LIBRARIES tare::cli_fixture tare::conform tare::verdict tare::formats
          DEPENDS fake_conformance fake_library mutant-census)
target_compile_definitions(conform_test PRIVATE TARE_FAKE_PROGRAM="$<TARGET_FILE:fake_conformance>"
                           TARE_FAKE_LIBRARY="$<TARGET_FILE:fake_library>")
