find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(TARE_LTTNG_UST QUIET IMPORTED_TARGET lttng-ust>=2.13)
  pkg_check_modules(TARE_BABELTRACE QUIET IMPORTED_TARGET babeltrace2)
endif()
find_program(TARE_LTTNG lttng)
find_program(TARE_LTTNG_SESSIOND lttng-sessiond)
if(NOT (TARE_LTTNG_UST_FOUND AND TARE_BABELTRACE_FOUND AND TARE_LTTNG AND TARE_LTTNG_SESSIOND))
  tare_add_unavailable(KIND tracer NAME lttng
    INSTALL "apt-get install pkgconf liblttng-ust-dev lttng-tools libbabeltrace2-dev")
  return()
endif()

set(generated "${PROJECT_BINARY_DIR}/generated/lttng")
file(MAKE_DIRECTORY "${generated}")
add_executable(tare-lttng-generate generate.cc)
target_link_libraries(tare-lttng-generate PRIVATE tare::contracts fmt::fmt)
add_custom_command(OUTPUT "${generated}/tracepoints.h" "${generated}/provider.cc"
                   COMMAND tare-lttng-generate "${generated}" DEPENDS tare-lttng-generate VERBATIM)

# What a subject loads or starts at run time.
add_library(tare-lttng-provider MODULE "${generated}/provider.cc")
target_include_directories(tare-lttng-provider PRIVATE "${generated}")
target_link_libraries(tare-lttng-provider PRIVATE tare::contracts PkgConfig::TARE_LTTNG_UST)
target_compile_options(tare-lttng-provider PRIVATE -w -fno-semantic-interposition -fno-plt)

add_library(tare-lttng-clock MODULE clock_plugin.cc)
target_link_libraries(tare-lttng-clock PRIVATE tare::base)
target_include_directories(tare-lttng-clock SYSTEM PRIVATE ${TARE_LTTNG_UST_INCLUDE_DIRS})
target_link_directories(tare-lttng-clock PRIVATE ${TARE_LTTNG_UST_LIBRARY_DIRS})
target_link_libraries(tare-lttng-clock PRIVATE lttng-ust-common)

add_library(tare-lttng-cpu-count MODULE cpu_count_preload.cc)
target_include_directories(tare-lttng-cpu-count PRIVATE ${TARE_INCLUDE_PATH})
target_link_libraries(tare-lttng-cpu-count PRIVATE ${CMAKE_DL_LIBS})

# The daemons that load these have no sanitizer's runtime.
foreach(module IN ITEMS tare-lttng-clock tare-lttng-cpu-count)
  target_compile_options(${module} PRIVATE -fno-sanitize=all)
  target_link_options(${module} PRIVATE -fno-sanitize=all)
endforeach()

add_executable(tare-lttng-keeper keeper.cc)
target_link_libraries(tare-lttng-keeper PRIVATE tare::base)
target_compile_definitions(tare-lttng-keeper PRIVATE TARE_LTTNG="${TARE_LTTNG}"
                           TARE_LTTNG_SESSIOND="${TARE_LTTNG_SESSIOND}")

set(helpers tare-lttng-provider tare-lttng-clock tare-lttng-cpu-count tare-lttng-keeper)
set_property(GLOBAL APPEND PROPERTY tare_libexec_programs ${helpers})
set(helper_folder "${CMAKE_BINARY_DIR}/libexec")
set_target_properties(${helpers} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${helper_folder}"
                      RUNTIME_OUTPUT_DIRECTORY "${helper_folder}")

tare_library(lttng_tracer
             SOURCES attribution.cc babeltrace.cc daemon.cc lttng_tracer.cc snapshot.cc
             PUBLIC tare::tracer_support
             PRIVATE fmt::fmt PkgConfig::TARE_BABELTRACE ${CMAKE_DL_LIBS})
target_compile_definitions(tare_lttng_tracer PUBLIC TARE_LTTNG_VERSION="${TARE_LTTNG_UST_VERSION}")
target_link_options(tare_lttng_tracer INTERFACE LINKER:--export-dynamic-symbol=connect)
add_dependencies(tare_lttng_tracer ${helpers})
tare_add_tracer(NAME lttng HEADER lttng_tracer.h TYPE tare::LttngTracer
                LIBRARIES tare::lttng_tracer)

tare_test(lttng_tracer SOURCES attribution_test.cc lttng_tracer_test.cc shared_buffer_test.cc
          LIBRARIES tare::lttng_tracer)
if(TARE_TESTS)
  # A program finds the helpers in ../libexec.
  set_target_properties(lttng_tracer_test PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/tracers")
endif()
