tare_library(server_workload SOURCES *.cc PUBLIC tare::fibers)
tare_add_workload(NAME server HEADER server.h TYPE tare::ServerWorkload
                  LIBRARIES tare::server_workload)

tare_test(server SANITIZED SOURCES server_test.cc
          LIBRARIES tare::server_workload tare::workload_testing)
