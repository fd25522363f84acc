tare_library(terminal SOURCES *.cc PUBLIC tare::model PRIVATE fmt::fmt)

tare_test(terminal SOURCES *_test.cc LIBRARIES tare::terminal)
