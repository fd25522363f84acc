find_library(TARE_PFM_LIBRARY pfm REQUIRED)
find_path(TARE_PFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h REQUIRED)
find_library(TARE_ELF_LIBRARY elf REQUIRED)
find_path(TARE_ELF_INCLUDE_DIR libelf.h REQUIRED)

# Kept separate from the counting, so that `tare` can check names without wrapping pthread_create.
tare_library(counter_events
             SOURCES events/cache_titles.cc events/encoding.cc events/generic.cc events/hooks.cc
                     events/host.cc events/libpfm.cc events/list.cc events/liveness.cc
                     events/open.cc events/symbols.cc events/terms.cc
             PUBLIC tare::base PRIVATE fmt::fmt "${TARE_PFM_LIBRARY}" "${TARE_ELF_LIBRARY}")
target_include_directories(tare_counter_events SYSTEM PRIVATE "${TARE_PFM_INCLUDE_DIR}"
                           "${TARE_ELF_INCLUDE_DIR}")
# Names are read before anything is timed, so this is built for a short compile.
tare_compile_quickly(tare_counter_events)

tare_library(counters SOURCES counters.cc event_set.cc reading.cc thread_watch.cc
             PUBLIC tare::counter_events PRIVATE fmt::fmt ${CMAKE_DL_LIBS})

tare_test(counters SANITIZED SOURCES counters_test.cc events/encoding_test.cc
          LIBRARIES tare::counters fmt::fmt)

# Only ci/test-arm-pmu asks for it.
if("arm-loop" IN_LIST TARE_WORKLOADS)
  tare_add_workload(NAME arm-loop HEADER testing/loop_workload.h TYPE tare::LoopWorkload)
endif()
