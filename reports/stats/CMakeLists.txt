tare_library(stats SOURCES median.cc)
