find_library(TARE_PFM_LIBRARY pfm REQUIRED)
find_path(TARE_PFM_INCLUDE_DIR perfmon/pfmlib_perf_event.h REQUIRED)
tare_library(counters SOURCES counters.cc encoding.cc reading.cc
             PUBLIC tare::base PRIVATE fmt::fmt "${TARE_PFM_LIBRARY}")
target_include_directories(tare_counters SYSTEM PRIVATE "${TARE_PFM_INCLUDE_DIR}")

tare_test(counters SOURCES counters_test.cc LIBRARIES tare::counters)
