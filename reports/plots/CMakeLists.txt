tare_library(plots
             SOURCES axis.cc csv.cc curves.cc gnuplot.cc overhead.cc palette.cc pauses.cc
                     retention.cc rows.cc script.cc series.cc
             PUBLIC tare::labels PRIVATE tare::base tare::stats fmt::fmt)
