find_package(Boost 1.74 REQUIRED CONFIG)

tare_library(stats SOURCES *.cc PRIVATE Boost::headers)

tare_test(stats SOURCES median_sequence_test.cc median_test.cc LIBRARIES tare::base tare::stats)
