find_path(TARE_CALLGRIND_INCLUDE_DIR valgrind/callgrind.h REQUIRED)
tare_library(workload_support SOURCES *.cc PUBLIC tare::contracts)
target_include_directories(tare_workload_support SYSTEM PRIVATE ${TARE_CALLGRIND_INCLUDE_DIR})

# For workloads' tests: plug-ins that check the workload's side of the contracts.
tare_library(workload_testing PUBLIC tare::contracts tare::null_tracer tare::moving_collector)

tare_test(stalls SANITIZED SOURCES *_test.cc
          LIBRARIES tare::workload_support tare::workload_testing)
