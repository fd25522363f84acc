tare_library(labels SOURCES cells.cc quantity.cc sweeps.cc text.cc
             PUBLIC tare::results PRIVATE tare::base fmt::fmt)
