tare_library(terminal SOURCES probe_json.cc probe_text.cc progress.cc terminal.cc
             PUBLIC tare::labels PRIVATE fmt::fmt)

tare_test(terminal SOURCES terminal_test.cc LIBRARIES tare::terminal)
