tare_library(null_tracer PUBLIC tare::contracts)
tare_add_tracer(NAME null HEADER null_tracer.h TYPE tare::NullTracer LIBRARIES tare::null_tracer)
