tare_library(formats SOURCES junit.cc text.cc PUBLIC tare::base PRIVATE fmt::fmt)

tare_test(formats SOURCES junit_test.cc LIBRARIES tare::formats)
