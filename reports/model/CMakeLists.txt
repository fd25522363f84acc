tare_library(results SOURCES missing.cc results.cc results_json.cc
             PUBLIC tare::formats PRIVATE fmt::fmt)
tare_library(labels
             SOURCES labels/cells.cc labels/columns.cc labels/conformance_summary.cc
                     labels/comparisons.cc labels/counter_event.cc labels/display.cc
                     labels/quantity.cc labels/sweeps.cc labels/table.cc
             PUBLIC tare::results PRIVATE tare::stats fmt::fmt)

tare_test(model SOURCES labels/labels_test.cc metric_table_test.cc results_test.cc
          LIBRARIES tare::labels)
