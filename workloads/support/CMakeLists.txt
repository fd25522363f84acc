tare_library(workload_support PUBLIC tare::contracts)

# For workloads' tests: plug-ins that check the workload's side of the contracts.
tare_library(workload_testing PUBLIC tare::contracts tare::null_tracer tare::moving_collector)
