# Traces every function of an instrumented program. docs/functions.md is the manual.

set(hook_sources hooks.cc)
set(hooks __cyg_profile_func_enter __cyg_profile_func_exit)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND NOT TARE_PORTABLE)
  set(has_fentry ON)
  list(APPEND hook_sources fentry.cc detours.cc)
  list(APPEND hooks __fentry__ __return__)
endif()

# Readers share this, and must not get the hooks.
tare_library(function_names SOURCES names.cc)
tare_library(functions PER_FILE
             SOURCES ${hook_sources} environment.cc filter.cc lifecycle.cc objects.cc slow_path.cc
                     symbol_table.cc tracer.cc link/jumps.cc
             PUBLIC tare::compact_c PRIVATE tare::compact tare::function_names ${CMAKE_DL_LIBS})
# Its users keep their own C++ standard, or have no C++: tare::compact_c says how to link for that.
set_target_properties(tare_functions PROPERTIES INTERFACE_COMPILE_FEATURES "")

# A hook must call nothing on its fast path: see fast_path.h. These files leave no inline function
# for the linker to pick, so their level of optimisation affects no other.
set_source_files_properties(${hook_sources} PROPERTIES COMPILE_OPTIONS
                            "-O2;-fno-lto;-fno-sanitize=all;-fno-stack-protector;-fno-profile-arcs")
set_property(SOURCE fentry.cc APPEND PROPERTY COMPILE_OPTIONS -mgeneral-regs-only)
set_source_files_properties(${hook_sources} link/jumps.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The program has the hooks even if only its libraries call them.
foreach(symbol IN LISTS hooks ITEMS tare_functions_start)
  target_link_options(tare_functions INTERFACE LINKER:--undefined=${symbol}
                      LINKER:--export-dynamic-symbol=${symbol})
endforeach()
set(wrapped longjmp _longjmp siglongjmp __longjmp_chk __cxa_begin_catch)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(tare_functions INTERFACE ${wrapped} LINKER:--undefined=__wrap_longjmp
                    LINKER:--export-dynamic-symbol=dlclose LINKER:--build-id)

# A project that adds tare's folder may instrument everything that it builds.
if(NOT PROJECT_IS_TOP_LEVEL)
  foreach(library base compact function_names functions)
    get_property(launcher TARGET tare_${library} PROPERTY CXX_COMPILER_LAUNCHER)
    set_property(TARGET tare_${library} PROPERTY CXX_COMPILER_LAUNCHER
                 sh "${CMAKE_CURRENT_SOURCE_DIR}/uninstrumented" ${launcher})
  endforeach()
endif()

if(TARE_TESTS)
  add_subdirectory(testing)
endif()
