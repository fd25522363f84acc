tare_library(epsilon_collector SOURCES epsilon_collector.cc PUBLIC tare::heap)
tare_add_collector(NAME epsilon HEADER epsilon_collector.h TYPE tare::EpsilonCollector
                   LIBRARIES tare::epsilon_collector)
tare_test(epsilon SANITIZED SOURCES epsilon_test.cc LIBRARIES tare::epsilon_collector)
