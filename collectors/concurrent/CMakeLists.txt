tare_library(gc SOURCES assist.cc background.cc barrier.cc concurrent_collector.cc pacer.cc
             PUBLIC tare::heap)
tare_add_collector(NAME concurrent HEADER concurrent_collector.h TYPE tare::ConcurrentCollector
                   LIBRARIES tare::gc)
