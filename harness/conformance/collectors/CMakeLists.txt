tare_library(conformance_collector SOURCES *.cc PUBLIC tare::conformance tare::contracts
             PRIVATE tare::fibers tare::null_tracer tare::probes)
