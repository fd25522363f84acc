# tare_mutants(KIND SOURCES file... LIBRARIES target...) defines KIND_mutants, a conformance program
# for the tests alone. Its manifest lies beside it, so `tare conform --plugins build/mutants/KIND`
# finds its mutants. The test Mutants.KIND requires that every mutant is caught, and that every
# check catches one.
function(tare_mutants kind)
  if(NOT TARE_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(program ${kind}_mutants)
  set(folder "${tare_BINARY_DIR}/mutants/${kind}")
  add_executable(${program} EXCLUDE_FROM_ALL ${arg_SOURCES})
  tare_compile_as_one(${program})
  target_link_libraries(${program} PRIVATE tare::conformance ${arg_LIBRARIES})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}")
  add_custom_command(TARGET ${program} POST_BUILD VERBATIM
                     COMMAND ${program} --manifest > "${folder}/tare-manifest.json")
  add_dependencies(tests ${program} mutant-census)
  add_test(NAME Mutants.${kind} COMMAND mutant-census "${folder}")
  set_tests_properties(Mutants.${kind} PROPERTIES LABELS plain TIMEOUT 900)
endfunction()
