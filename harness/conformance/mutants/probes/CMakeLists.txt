tare_mutants(probes SOURCES main.cc runtimes.cc
             LIBRARIES tare::conformance_probe_sink tare::sinks)
