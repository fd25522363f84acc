tare_library(table SOURCES columns.cc table.cc terminal.cc
             PUBLIC tare::labels PRIVATE tare::stats fmt::fmt)
