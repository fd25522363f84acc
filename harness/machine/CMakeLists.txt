tare_library(machine SOURCES *.cc PUBLIC tare::counter_events tare::launch
             PRIVATE tare::formats fmt::fmt)

tare_test(machine SOURCES machine_test.cc LIBRARIES tare::machine)
