find_library(TARE_PFM_LIBRARY pfm REQUIRED)
find_path(TARE_PFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h REQUIRED)
find_library(TARE_ELF_LIBRARY elf REQUIRED)
find_path(TARE_ELF_INCLUDE_DIR libelf.h REQUIRED)

# Kept separate from the counting, so that `tare` can check names without wrapping pthread_create.
tare_library(counter_events SOURCES events/*.cc PUBLIC tare::base
             PRIVATE fmt::fmt "${TARE_PFM_LIBRARY}" "${TARE_ELF_LIBRARY}")
target_include_directories(tare_counter_events SYSTEM PRIVATE "${TARE_PFM_INCLUDE_DIR}"
                           "${TARE_ELF_INCLUDE_DIR}")

tare_library(counters SOURCES *.cc PUBLIC tare::counter_events PRIVATE fmt::fmt ${CMAKE_DL_LIBS})

tare_test(counters SANITIZED SOURCES counters_test.cc events/encoding_test.cc
          LIBRARIES tare::counters fmt::fmt)

# Only ci/test-arm-pmu asks for it.
if("arm-loop" IN_LIST TARE_WORKLOADS)
  tare_add_workload(NAME arm-loop HEADER testing/loop_workload.h TYPE tare::LoopWorkload)
endif()
