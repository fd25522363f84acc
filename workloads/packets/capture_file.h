#pragma once

#include <cstddef>
#include <string>

namespace tare::packets {

// The advice in the errors for a capture that is too large, and for a file that is not a capture.
inline constexpr const char* kTakeFewer =
    "take its first packets: editcap -r FILE part.pcapng 1-500000, or tcpdump -r FILE -c 500000 -w "
    "part.pcap";
inline constexpr const char* kWantedInput =
    "give a pcap or pcapng file, or leave out --input for generated traffic";

// The bytes of a capture, unpacked if it is gzipped. Throws UsageError if there are none, or more
// than `limit_bytes`.
std::string read_capture_file(const std::string& path, std::size_t limit_bytes);

}  // namespace tare::packets
