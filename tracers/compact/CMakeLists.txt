file(GLOB library_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc)
list(FILTER library_sources EXCLUDE REGEX _test)
file(GLOB reader_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" reader/*.cc)
list(FILTER reader_sources EXCLUDE REGEX _test)

find_library(TARE_ZSTD_LIBRARY zstd)
find_path(TARE_ZSTD_INCLUDE_DIR zstd.h)
if(NOT TARE_ZSTD_LIBRARY OR NOT TARE_ZSTD_INCLUDE_DIR)
  message(FATAL_ERROR "tare::compact needs zstd. On Debian: apt-get install libzstd-dev")
endif()
include_directories(SYSTEM "${TARE_ZSTD_INCLUDE_DIR}")

tare_library(compact PER_FILE SOURCES ${library_sources} link/wrappers.cc PUBLIC tare::base fmt::fmt
             PRIVATE "${TARE_ZSTD_LIBRARY}")
# A plug-in links this too, and one unique symbol would keep it from ever being unloaded.
target_compile_options(tare_compact PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
# link/wrappers.cc says why. --undefined loads it even if only a later library calls one of these.
set_source_files_properties(link/wrappers.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(wrapped _exit _Exit quick_exit daemon execl execle execlp execv execve execvp execvpe fexecve
    pthread_setname_np)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_options(tare_compact INTERFACE ${wrapped} LINKER:--undefined=__wrap_fexecve)
# A process must have one copy of the library's state, so its plug-ins bind to the program's.
target_link_options(tare_compact INTERFACE "LINKER:--export-dynamic-symbol=tare_compact_thread"
                    "LINKER:--export-dynamic-symbol=_ZN4tare7compact*"
                    "LINKER:--export-dynamic-symbol=_ZNK4tare7compact*")
tare_library(compact_reader SOURCES ${reader_sources} PUBLIC tare::compact 
             PRIVATE fmt::fmt "${TARE_ZSTD_LIBRARY}")
add_subdirectory(bindings)
if(NOT TARE_HARNESS)
  return()
endif()

add_subdirectory(adapter)
add_subdirectory(testing)

tare_test(compact SANITIZED SOURCES *_test.cc */*_test.cc testing/support.cc
          LIBRARIES tare::compact_reader tare::compact_tracer ${CMAKE_DL_LIBS}
          DEPENDS compact_test_plugin)
if(TARE_TESTS)
  target_compile_definitions(compact_test PRIVATE
                             TARE_TEST_PLUGIN="$<TARGET_FILE:compact_test_plugin>")
  target_link_options(compact_test PRIVATE LINKER:--wrap=clock_gettime)
endif()
