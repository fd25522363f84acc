tare_library(machine
             SOURCES cpu_model.cc cpuid.cc diagnosis.cc facts.cc lacks.cc machine.cc timing.cc
             PUBLIC tare::counter_events tare::launch PRIVATE tare::formats fmt::fmt)
tare_compile_quickly(tare_machine)

tare_test(machine SOURCES machine_test.cc LIBRARIES tare::machine)
