tare_library(gc PER_FILE SOURCES *.cc PUBLIC tare::heap)
tare_add_collector(NAME concurrent HEADER concurrent_collector.h TYPE tare::ConcurrentCollector
                   LIBRARIES tare::gc)
tare_test(concurrent SANITIZED SOURCES *_test.cc LIBRARIES tare::gc)
