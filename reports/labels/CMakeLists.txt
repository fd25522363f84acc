tare_library(labels SOURCES cells.cc quantity.cc text.cc PUBLIC tare::results PRIVATE fmt::fmt)
