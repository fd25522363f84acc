find_library(TARE_PCAP_LIBRARY pcap REQUIRED)
find_path(TARE_PCAP_INCLUDE_DIR pcap/pcap.h REQUIRED)
find_library(TARE_ZLIB_LIBRARY z REQUIRED)
find_path(TARE_ZLIB_INCLUDE_DIR zlib.h REQUIRED)

# By their paths, as a project that uses an installed tare links these libraries too.
tare_library(packets_workload SOURCES *.cc PUBLIC tare::workload_support
             PRIVATE fmt::fmt "${TARE_PCAP_LIBRARY}" "${TARE_ZLIB_LIBRARY}")
target_include_directories(tare_packets_workload
                           PRIVATE "${TARE_PCAP_INCLUDE_DIR}" "${TARE_ZLIB_INCLUDE_DIR}")
tare_add_workload(NAME packets HEADER packets.h TYPE tare::PacketsWorkload
                  LIBRARIES tare::packets_workload)

tare_test(packets SANITIZED SOURCES *_test.cc
          LIBRARIES tare::packets_workload tare::workload_testing tare::formats
                    "${TARE_ZLIB_LIBRARY}")
