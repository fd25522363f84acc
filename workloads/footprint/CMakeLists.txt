tare_library(footprint_workload SOURCES footprint_workload.cc PUBLIC tare::shapes)
tare_add_workload(NAME footprint HEADER footprint_workload.h TYPE tare::FootprintWorkload
                  LIBRARIES tare::footprint_workload)
