find_path(TARE_LIBGC_HEADERS gc/gc_mark.h)
find_library(TARE_LIBGC gc)
if(TARE_LIBGC AND TARE_LIBGC_HEADERS)
  # Release 8.2 brought the last of the functions that the adapter calls.
  file(STRINGS "${TARE_LIBGC_HEADERS}/gc/gc.h" recent REGEX "GC_set_disable_automatic_collection")
endif()
if(NOT recent)
  tare_add_unavailable(KIND collector NAME boehm INSTALL "apt-get install libgc-dev (8.2 or later)")
  return()
endif()

tare_library(boehm_collector SOURCES *.cc PUBLIC tare::collector_contract
             PRIVATE tare::probes fmt::fmt "${TARE_LIBGC}")
target_include_directories(tare_boehm_collector SYSTEM PRIVATE "${TARE_LIBGC_HEADERS}")
tare_add_collector(NAME boehm HEADER boehm_collector.h TYPE tare::BoehmCollector
                   LIBRARIES tare::boehm_collector)
# Not SANITIZED: the sanitizers delay signals, and move local variables off the stack.
tare_test(boehm SOURCES boehm_test.cc LIBRARIES tare::boehm_collector tare::fibers
                                            tare::workload_testing)
