// What the workload counts. Every total is a sum modulo 2^64, so it doesn't depend on how flows
// are shared among workers, and that of n passes is n times that of one.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "workloads/packets/headers.h"

namespace tare::packets {

// A parsed packet, as a receive queue delivers it.
struct Packet {
  Headers headers;
  std::uint64_t flow_hash = 0;
  std::uint32_t captured_bytes = 0;
  std::uint32_t wire_bytes = 0;
  std::uint32_t pass = 0;  // Which pass over the traffic delivered it, from 0.
};

// What is kept about a flow.
struct FlowCounts {
  std::uint64_t wire_bytes = 0;
  std::uint32_t packets = 0;
  std::uint32_t tcp_flags = 0;  // Every flag seen.

  void add(const Packet& packet) noexcept {
    wire_bytes += packet.wire_bytes;
    ++packets;
    tcp_flags |= packet.headers.tcp_flags;
  }
};

struct Tally {
  std::uint64_t packets = 0;
  std::uint64_t wire_bytes = 0;
  std::uint64_t captured_bytes = 0;
  std::uint64_t tcp = 0;
  std::uint64_t udp = 0;
  std::uint64_t flows = 0;
  // Covers each flow's key and counts, and the length of each frame that is not IP.
  std::uint64_t checksum = 0;

  void add_packet(const Packet& packet) noexcept {
    ++packets;
    wire_bytes += packet.wire_bytes;
    captured_bytes += packet.captured_bytes;
    tcp += packet.headers.key.protocol == kTcp;
    udp += packet.headers.key.protocol == kUdp;
    if (!packet.headers.is_ip()) checksum += mix(packet.wire_bytes);
  }

  void add_flow(const FlowKey& key, const FlowCounts& counts) noexcept {
    ++flows;
    checksum += fold(fold(fold(key.hash(), counts.wire_bytes), counts.packets), counts.tcp_flags);
  }

  Tally& operator+=(const Tally& other) noexcept;

  // Throws CheckFailure unless this is `passes` times `one_pass`.
  void require(const Tally& one_pass, std::uint64_t passes, std::string_view phase) const;
};

inline constexpr std::array<std::pair<std::string_view, std::uint64_t Tally::*>, 7> kTotals{{
    {"packets", &Tally::packets},
    {"wire_bytes", &Tally::wire_bytes},
    {"captured_bytes", &Tally::captured_bytes},
    {"tcp", &Tally::tcp},
    {"udp", &Tally::udp},
    {"flows", &Tally::flows},
    {"checksum", &Tally::checksum},
}};

}  // namespace tare::packets
