# Builds program.cc and two plug-ins in each way of instrumenting that this machine has.

set(ways "")
set(programs "")

function(add_way way compiler)
  set(flags --std=c++20 -O2 -g -fPIC ${ARGN})
  if(CMAKE_CROSSCOMPILING)
    list(APPEND flags "--sysroot=${CMAKE_SYSROOT}")
  endif()
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/program.cc")
  add_custom_command(OUTPUT ${way}.o COMMAND "${compiler}" ${flags} -c "${source}" -o ${way}.o
                     DEPENDS "${source}" VERBATIM)
  set(plugins "")
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/plugin.cc")
  foreach(name one two)
    add_custom_command(OUTPUT ${way}-${name}.so DEPENDS "${source}" VERBATIM
                       COMMAND "${compiler}" ${flags} -DNAME=plugin_${name} -shared -Wl,--build-id
                               "${source}" -o ${way}-${name}.so)
    list(APPEND plugins ${way}-${name}.so)
  endforeach()
  add_custom_target(traced-${way}-plugins DEPENDS ${plugins})
  add_executable(traced-${way} EXCLUDE_FROM_ALL ${way}.o)
  add_dependencies(traced-${way} traced-${way}-plugins)
  set_target_properties(traced-${way} PROPERTIES LINKER_LANGUAGE CXX OUTPUT_NAME ${way})
  target_link_libraries(traced-${way} PRIVATE tare::functions)
  if(-pg IN_LIST ARGN)
    target_link_options(traced-${way} PRIVATE -pg)
  endif()
  set(ways ${ways} ${way} PARENT_SCOPE)
  set(programs ${programs} traced-${way} PARENT_SCOPE)
endfunction()

find_program(TARE_CLANG NAMES clang++-19 clang++)
add_way(hooks "${CMAKE_CXX_COMPILER}" -finstrument-functions)
if(TARE_CLANG AND NOT CMAKE_CROSSCOMPILING)
  add_way(clang_hooks "${TARE_CLANG}" -finstrument-functions-after-inlining)
else()
  message(STATUS "tare::functions is not tested with Clang")
endif()
if(has_fentry)
  add_way(fentry "${CMAKE_CXX_COMPILER}" -pg -mfentry)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_way(fentry_return "${CMAKE_CXX_COMPILER}" -pg -mfentry -minstrument-return=call)
  endif()
  if(TARE_CLANG)
    add_way(clang_fentry "${TARE_CLANG}" -pg -mfentry)
  endif()
endif()

tare_test(functions SOURCES ../functions_test.cc ../parts_test.cc ../symbol_table.cc ../objects.cc
          LIBRARIES tare::function_names tare::traces rapidcheck DEPENDS ${programs})
list(JOIN ways " " ways)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(functions_test PRIVATE TARE_WAYS="${ways}" TARE_EMULATOR="${emulator}"
                           TARE_TRACED_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

add_test(NAME Functions.TheTracerIsCompiledWithoutTheProjectsHooks
         COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/../uninstrumented" echo -pg -O2 -mfentry -pthread
                 -finstrument-functions-after-inlining a.cc)
set_tests_properties(Functions.TheTracerIsCompiledWithoutTheProjectsHooks
                     PROPERTIES PASS_REGULAR_EXPRESSION "^-O2 -pthread a.cc\n$")
