tare_library(conformance_probe_sink
             SOURCES attachment_checks.cc checks.cc collection_checks.cc sink_checks.cc
                     sink_driver.cc streams.cc task_checks.cc
             PUBLIC tare::conformance tare::contracts
             PRIVATE tare::fibers tare::gc tare::null_tracer tare::stw_collector)
tare_compile_quickly(tare_conformance_probe_sink)
