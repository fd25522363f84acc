tare_library(mutators PER_FILE SOURCES *.cc PUBLIC tare::base tare::probes)
tare_test(mutators SANITIZED SOURCES mutators_test.cc LIBRARIES tare::mutators)
