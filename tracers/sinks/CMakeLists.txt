tare_library(sinks SOURCES count_sink.cc PUBLIC tare::contracts)
tare_add_probe_sink(NAME off HEADER off_sink.h TYPE tare::OffSink LIBRARIES tare::sinks)
tare_add_probe_sink(NAME count HEADER count_sink.h TYPE tare::CountSink LIBRARIES tare::sinks)

tare_test(sinks SANITIZED SOURCES sinks_test.cc LIBRARIES tare::sinks)
