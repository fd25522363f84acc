tare_library(plots SOURCES *.cc PUBLIC tare::model PRIVATE tare::base tare::stats fmt::fmt)

tare_test(plots SOURCES plots_test.cc LIBRARIES tare::plots tare::stats)
