# How tare declares its own libraries and tests.

find_package(Threads REQUIRED)
if(NOT DEFINED TARE_UNITY)
  set(TARE_UNITY ON)
endif()
if(NOT TARGET fmt::fmt)
  find_package(fmt REQUIRED)
endif()

# Most of a compile goes on headers, so a target is compiled as one file. Names private to a file
# must therefore be unique within its target. Every file must also compile alone, which
# -DTARE_UNITY=OFF checks.
function(tare_compile_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD "${TARE_UNITY}" UNITY_BUILD_BATCH_SIZE 0
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

# Replaces each pattern in the list by the files that it matches, except those that match `unwanted`.
function(_tare_expand_patterns list unwanted)
  set(sources "")
  foreach(entry IN LISTS ${list})
    if(entry MATCHES "[*]")
      file(GLOB entry CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${entry})
      list(FILTER entry EXCLUDE REGEX "${unwanted}")
    endif()
    list(APPEND sources ${entry})
  endforeach()
  set(${list} ${sources} PARENT_SCOPE)
endfunction()

# tare_library(NAME [PER_FILE] [SOURCES file...] [PUBLIC target...] [PRIVATE target...]) defines
# tare::NAME. A pattern such as *.cc leaves out tests, their support, and files named *_main.cc.
# PER_FILE is for the tracer, the collector and the scheduler, which were tuned with each file
# compiled alone. It is ignored in builds that nobody times: sanitized ones, and with TARE_UNTIMED.
#
# No library may set an optimisation level of its own. The linker keeps whichever copy of an inline
# function it meets first, so with mixed levels a program's speed would depend on the link order.
function(tare_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PER_FILE" "" "SOURCES;PUBLIC;PRIVATE")
  if(arg_SOURCES)
    _tare_expand_patterns(arg_SOURCES "_(test|main)[.]cc$|(^|/)testing[./]")
    add_library(tare_${name} STATIC ${arg_SOURCES})
    set_target_properties(tare_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(tare_${name} PRIVATE -fno-semantic-interposition)
    target_link_libraries(tare_${name} PRIVATE ${arg_PRIVATE})
    if(NOT arg_PER_FILE OR TARE_SANITIZE OR TARE_UNTIMED)
      tare_compile_as_one(tare_${name})
    endif()
    set(scope PUBLIC)
  else()
    add_library(tare_${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_link_libraries(tare_${name} ${scope} ${arg_PUBLIC})
  target_include_directories(tare_${name} ${scope} ${TARE_INCLUDE_PATH})
  target_compile_features(tare_${name} ${scope} cxx_std_20)
  get_property(setting GLOBAL PROPERTY tare_setting)
  if(NOT setting STREQUAL tree)
    set_target_properties(tare_${name} PROPERTIES SYSTEM ON)
  endif()
  if(TARE_REBUILDING AND TARGET tare::${name})
    set_target_properties(tare::${name} PROPERTIES INTERFACE_LINK_LIBRARIES tare_${name})
  else()
    add_library(tare::${name} ALIAS tare_${name})
  endif()
endfunction()

if(TARE_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
  add_custom_target(tests)
  add_custom_target(sanitized_tests)
endif()

# tare_test(NAME [SANITIZED] SOURCES file... LIBRARIES target... [DEPENDS target...]) defines the
# program NAME_test. SANITIZED tests also run under the tsan and asan presets.
function(tare_test name)
  if(NOT TARE_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "SANITIZED" "" "SOURCES;LIBRARIES;DEPENDS")
  _tare_expand_patterns(arg_SOURCES "/testing/")
  add_executable(${name}_test EXCLUDE_FROM_ALL ${arg_SOURCES})
  tare_compile_as_one(${name}_test)
  target_compile_options(${name}_test PRIVATE "$<$<CONFIG:Release>:${TARE_TEST_OPTIONS}>")
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}_test PRIVATE TARE_TEST_DATA="${TARE_TEST_DATA}"
                             TARE_SOURCE_DIR="${tare_SOURCE_DIR}"
                             TARE_BINARY_DIR="${tare_BINARY_DIR}")
  add_dependencies(tests ${name}_test)
  if(arg_DEPENDS)
    add_dependencies(${name}_test ${arg_DEPENDS})
  endif()
  set(label plain)
  if(arg_SANITIZED)
    set(label sanitized)
    add_dependencies(sanitized_tests ${name}_test)
  endif()
  if(CMAKE_CROSSCOMPILING)
    set(label ${name}_test)  # ci/test-arm picks tests by their program.
  endif()
  # RC_PARAMS seeds RapidCheck, so that a property test fails every time or never.
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${label} TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()
