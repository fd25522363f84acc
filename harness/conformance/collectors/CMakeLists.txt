tare_library(conformance_collector
             SOURCES allocation.cc checks.cc fixture.cc hiding.cc meters.cc objects.cc pauses.cc
                     random_graph.cc reclaiming.cc references.cc roots.cc schedule.cc sizing.cc
                     threads.cc tracing.cc wraps.cc
             PUBLIC tare::conformance tare::contracts
             PRIVATE tare::fibers tare::null_tracer tare::probes)
tare_compile_as_one(tare_conformance_collector)
tare_compile_quickly(tare_conformance_collector)
