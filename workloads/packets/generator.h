#pragma once

#include <cstdint>

#include "runtime/base/function_ref.h"
#include "workloads/packets/headers.h"
#include "workloads/packets/traffic.h"

namespace tare::packets {

// Sizes of frames are quoted with their frame check sequence, as in RFC 2544. Captures omit it.
inline constexpr std::uint32_t kFcsBytes = 4;
inline constexpr std::uint32_t kLeastFrameSize = 64;

struct TrafficShape {
  std::uint32_t frames = 0;
  std::uint32_t active_flows = 0;  // Whenever one ends, a new one takes its place.
  std::uint32_t frame_size = 0;    // 0 for the simple IMIX: 64, 594 and 1518 bytes as 7 : 4 : 1.
};

// Generates Ethernet traffic. About a quarter of the flows are IPv6, a quarter UDP and an eighth
// VLAN-tagged. A fixed size that is too small for IPv6 gives only IPv4, while a frame of mixed size
// grows to hold its headers. `made` gets each frame's headers, which parsing the frame must
// reproduce.
Traffic generate_traffic(std::uint64_t seed, const TrafficShape& shape,
                         FunctionRef<void(const Frame&, const Headers&)> made);

}  // namespace tare::packets
