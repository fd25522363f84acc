tare_library(tracer_support SOURCES message.cc record_sorter.cc tick_scale.cc ticker.cc
             PUBLIC tare::contracts)
