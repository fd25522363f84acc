tare_library(html PUBLIC tare::results)
