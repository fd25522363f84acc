tare_library(stw_collector SOURCES stw_collector.cc PUBLIC tare::heap)
tare_add_collector(NAME stw HEADER stw_collector.h TYPE tare::StwCollector
                   LIBRARIES tare::stw_collector)
