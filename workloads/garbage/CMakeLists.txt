tare_library(garbage_workload SOURCES garbage.cc source.cc PUBLIC tare::fibers
             tare::workload_support)
tare_add_workload(NAME garbage HEADER garbage.h TYPE tare::GarbageWorkload
                  LIBRARIES tare::garbage_workload)

tare_test(garbage SANITIZED SOURCES garbage_test.cc
          LIBRARIES tare::garbage_workload tare::workload_testing)
