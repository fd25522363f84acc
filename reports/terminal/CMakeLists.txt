tare_library(terminal SOURCES progress.cc terminal.cc PUBLIC tare::labels PRIVATE fmt::fmt)

tare_test(terminal SOURCES terminal_test.cc LIBRARIES tare::terminal)
