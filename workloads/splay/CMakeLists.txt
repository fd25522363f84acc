tare_library(splay_workload SOURCES splay.cc PUBLIC tare::workload_support)
tare_add_workload(NAME splay HEADER splay.h TYPE tare::SplayWorkload LIBRARIES tare::splay_workload)

tare_test(splay SANITIZED SOURCES splay_test.cc LIBRARIES tare::splay_workload tare::workload_testing)
