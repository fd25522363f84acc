tare_library(trees_workload SOURCES trees.cc PUBLIC tare::workload_support)
tare_add_workload(NAME trees HEADER trees.h TYPE tare::TreesWorkload LIBRARIES tare::trees_workload)

tare_test(trees SANITIZED SOURCES trees_test.cc LIBRARIES tare::trees_workload tare::workload_testing)
