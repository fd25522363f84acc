tare_library(model SOURCES *.cc answers/*.cc labels/*.cc PUBLIC tare::formats tare::stats PRIVATE fmt::fmt)

tare_test(model SOURCES *_test.cc answers/*_test.cc labels/*_test.cc LIBRARIES tare::model)
