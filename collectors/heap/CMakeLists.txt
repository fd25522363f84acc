tare_library(heap PER_FILE SOURCES *.cc PUBLIC tare::collector_contract tare::probes)
tare_test(heap SANITIZED SOURCES *_test.cc
          LIBRARIES tare::gc tare::stw_collector tare::moving_collector)
