tare_library(json_workload SOURCES *.cc PUBLIC tare::workload_support PRIVATE fmt::fmt)
tare_add_workload(NAME json HEADER json.h TYPE tare::JsonWorkload LIBRARIES tare::json_workload)

tare_test(json SANITIZED SOURCES json_test.cc
          LIBRARIES tare::json_workload tare::workload_testing tare::formats)
