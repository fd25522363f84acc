tare_library(model SOURCES *.cc labels/*.cc PUBLIC tare::formats tare::stats PRIVATE fmt::fmt)

tare_test(model SOURCES *_test.cc labels/*_test.cc LIBRARIES tare::model)
