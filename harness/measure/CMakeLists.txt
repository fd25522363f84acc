foreach(preset IN ITEMS smoke quick full)
  file(READ suites/${preset}.toml suite_${preset})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS suites/${preset}.toml)
endforeach()
configure_file(planning/built_in_suites.cc.in built_in_suites.cc @ONLY)

tare_library(measure SOURCES *.cc */*.cc "${CMAKE_CURRENT_BINARY_DIR}/built_in_suites.cc"
             PUBLIC tare::command tare::conform PRIVATE tare::formats tare::stats tare::toml fmt::fmt)
# ci/probe-cost reads the same file.
file(STRINGS repetition/simulator-tunables tunables REGEX "^glibc")
list(JOIN tunables ":" tunables)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS repetition/simulator-tunables)
target_compile_definitions(tare_measure PRIVATE TARE_SIMULATOR_TUNABLES="${tunables}")

tare_test(measure SOURCES *_test.cc */*_test.cc LIBRARIES tare::cli_fixture tare::measure)
