tare_library(text_tracer SOURCES text_tracer.cc PUBLIC tare::contracts fmt::fmt
             PRIVATE tare::tracer_support)
tare_add_tracer(NAME text HEADER text_tracer.h TYPE tare::TextTracer LIBRARIES tare::text_tracer)

tare_test(text_tracer SANITIZED SOURCES text_tracer_test.cc
          LIBRARIES tare::text_tracer tare::tracer_support)
