tare_library(ring_tracer PUBLIC tare::compact_tracer)
tare_add_tracer(NAME ring HEADER ring_tracer.h TYPE tare::RingTracer LIBRARIES tare::ring_tracer)
