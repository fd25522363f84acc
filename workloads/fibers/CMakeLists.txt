find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS context)

tare_library(fibers PER_FILE SOURCES *.cc PUBLIC tare::workload_support PRIVATE Boost::context)

tare_test(fibers SANITIZED SOURCES *_test.cc LIBRARIES tare::fibers tare::gc tare::workload_testing)
