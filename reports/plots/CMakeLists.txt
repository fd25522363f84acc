tare_library(plots
             SOURCES axis.cc benchmarks.cc collection_cost.cc csv.cc curves.cc gnuplot.cc latency.cc
                     logs.cc overhead.cc palette.cc pauses.cc retention.cc rows.cc script.cc series.cc
                     stalls.cc thinning.cc
             PUBLIC tare::labels PRIVATE tare::base tare::stats fmt::fmt)
tare_compile_quickly(tare_plots)

tare_test(plots SOURCES plots_test.cc LIBRARIES tare::plots tare::stats)
