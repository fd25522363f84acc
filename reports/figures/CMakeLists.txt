tare_library(claims SOURCES *.cc PUBLIC tare::base tare::page tare::plots tare::stats
             PRIVATE tare::traces fmt::fmt)

tare_test(claims SOURCES *_test.cc LIBRARIES tare::claims fmt::fmt)
