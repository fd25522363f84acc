tare_library(shapes SOURCES read_back_check.cc shapes.cc PUBLIC tare::workload_support
             PRIVATE fmt::fmt)

tare_test(microscopes SANITIZED SOURCES microscopes_test.cc
          LIBRARIES tare::events_workload tare::footprint_workload tare::retention_workload
                    tare::workload_testing)
