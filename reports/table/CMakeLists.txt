tare_library(table PUBLIC tare::results)
