tare_library(tracer_support SOURCES message.cc PUBLIC tare::contracts)
