tare_library(traces SOURCES */*.cc PUBLIC tare::compact_reader tare::formats PRIVATE fmt::fmt)

tare_test(traces SOURCES */*_test.cc LIBRARIES tare::compact_tracer tare::launch tare::traces
          DEPENDS tare)
