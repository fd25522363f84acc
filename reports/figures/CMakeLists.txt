tare_library(claims
             SOURCES activity.cc cell_values.cc claim.cc event_cost.cc event_size.cc evidence.cc
                     fit.cc footprint.cc headroom.cc herd.cc json.cc line_rate.cc page.cc
                     pause_series.cc pause_vs_heap.cc pause_zoom.cc plotting.cc retention.cc
                     safepoint.cc terminal.cc timeline.cc
             PUBLIC tare::base tare::page tare::plots tare::stats PRIVATE tare::decode fmt::fmt)

tare_test(claims SOURCES collector_claims_test.cc evidence_test.cc tracer_claims_test.cc
          LIBRARIES tare::claims fmt::fmt)
