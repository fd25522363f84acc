tare_library(fragments_workload SOURCES fragments.cc PUBLIC tare::workload_support)
tare_add_workload(NAME fragments HEADER fragments.h TYPE tare::FragmentsWorkload
                  LIBRARIES tare::fragments_workload)

tare_test(fragments SANITIZED SOURCES fragments_test.cc
          LIBRARIES tare::fragments_workload tare::workload_testing)
