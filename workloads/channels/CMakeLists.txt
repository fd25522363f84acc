tare_library(channels_workload SOURCES channels.cc plan.cc PUBLIC tare::fibers)
tare_add_workload(NAME channels HEADER channels.h TYPE tare::ChannelsWorkload
                  LIBRARIES tare::channels_workload)

tare_test(channels SANITIZED SOURCES channels_test.cc
          LIBRARIES tare::channels_workload tare::workload_testing)
