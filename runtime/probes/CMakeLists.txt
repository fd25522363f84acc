find_path(TARE_SDT_INCLUDE_DIR sys/sdt.h REQUIRED)
tare_library(probes SOURCES probes.cc PUBLIC tare::base)
target_include_directories(tare_probes SYSTEM PRIVATE "${TARE_SDT_INCLUDE_DIR}")
