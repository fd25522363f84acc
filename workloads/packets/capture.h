#pragma once

#include <string>

#include "workloads/packets/traffic.h"

namespace tare::packets {

// Every packet of a pcap or pcapng file. Throws UsageError unless libpcap reads it to its end and
// it holds at least one packet.
Traffic read_capture(const std::string& path);

}  // namespace tare::packets
