# What a user can choose when configuring, and the compiler flags that follow.

include(CMakeDependentOption)
option(TARE_HARNESS "Build the program and its subjects, not just the libraries" ON)
option(TARE_PROBES "Compile the USDT probes in; the tests observe through them" ON)
cmake_dependent_option(TARE_TESTS "Define the tests (the target 'tests' builds them)"
                       ${PROJECT_IS_TOP_LEVEL} "TARE_HARNESS;TARE_PROBES" OFF)
option(TARE_WERROR "Treat warnings as errors" OFF)
option(TARE_PORTABLE "Use the portable paths even on x86-64" OFF)
set(TARE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
set(TARE_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Real captures and documents; the tests that read them skip when it is absent")

# Folders under the install prefix. HOME holds `tare` and its manifest, and TREE internal headers.
set(TARE_INSTALL_HOME lib/tare)
set(TARE_INSTALL_TREE include/tare/tree)
set(TARE_INSTALL_SOURCES share/tare/src)
set(TARE_INCLUDE_PATH "$<BUILD_INTERFACE:${tare_SOURCE_DIR}>" "$<BUILD_INTERFACE:${tare_SOURCE_DIR}/include>"
    "$<INSTALL_INTERFACE:include>" "$<INSTALL_INTERFACE:${TARE_INSTALL_TREE}>")

include(cmake/dependencies.cmake)
include(cmake/subject_flags.cmake)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

find_program(TARE_CCACHE ccache)
if(TARE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${TARE_CCACHE}")
endif()

set(TARE_OPTIMIZATION -O2 -DNDEBUG)
# On Intel's Skylake family a jump that touches a 32-byte boundary bypasses the decoded-instruction
# cache, so a short loop's cost would depend on where the linker put it. Every plug-in gets this.
include(CheckCXXCompilerFlag)
set(TARE_ALIGN_JUMPS -Wa,-mbranches-within-32B-boundaries)
check_cxx_compiler_flag(${TARE_ALIGN_JUMPS} TARE_CAN_ALIGN_JUMPS)
if(TARE_CAN_ALIGN_JUMPS)
  list(APPEND TARE_OPTIMIZATION ${TARE_ALIGN_JUMPS})
endif()

if(PROJECT_IS_TOP_LEVEL)
  set_property(GLOBAL PROPERTY tare_setting tree)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  list(JOIN TARE_OPTIMIZATION " " CMAKE_CXX_FLAGS_RELEASE)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  # Optimise tare whatever the other project's build type, and build only the targets that it uses.
  set_property(GLOBAL PROPERTY tare_setting fetched)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  _tare_adopt_flags(${TARE_OPTIMIZATION})
  get_property(flags GLOBAL PROPERTY tare_added_flags)
  add_compile_options(${flags})
endif()

if(NOT TARE_HARNESS)
  set_property(GLOBAL PROPERTY tare_harness_lack "TARE_HARNESS is off.")
elseif(NOT PROJECT_IS_TOP_LEVEL)
  # A missing dependency is no error until the project adds a plug-in: it may want only libraries.
  _tare_find_dependencies(${TARE_PLUGIN_DEPENDENCIES} ${TARE_PROGRAM_DEPENDENCIES})
  get_property(lack GLOBAL PROPERTY tare_harness_lack)
  if(lack)
    set(TARE_HARNESS OFF)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL OR TARE_WERROR)
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
else()
  add_compile_options(-w)  # The other project's warnings are for its own code.
endif()
if(TARE_WERROR)
  add_compile_options(-Werror)
endif()
if(TARE_SANITIZE)
  add_compile_options(-fsanitize=${TARE_SANITIZE} -fno-sanitize-recover=all -O1 -g1
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TARE_SANITIZE})
endif()
if(NOT TARE_PROBES)
  set_property(GLOBAL PROPERTY tare_probes_are_out ON)
endif()
