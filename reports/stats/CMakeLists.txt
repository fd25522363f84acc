find_package(Boost 1.74 REQUIRED CONFIG)

tare_library(stats SOURCES *.cc PRIVATE Boost::headers)

tare_test(stats SOURCES *_test.cc LIBRARIES tare::base tare::stats)
