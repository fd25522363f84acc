tare_library(conformance_probe_sink SOURCES *.cc PUBLIC tare::conformance tare::contracts
             PRIVATE tare::fibers tare::gc tare::null_tracer tare::stw_collector)
