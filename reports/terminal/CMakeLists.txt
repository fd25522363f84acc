tare_library(terminal SOURCES *.cc PUBLIC tare::model PRIVATE fmt::fmt)

tare_test(terminal SOURCES terminal_test.cc LIBRARIES tare::terminal)
