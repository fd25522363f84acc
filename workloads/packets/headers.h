#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "runtime/base/random.h"
#include "workloads/packets/traffic.h"

namespace tare::packets {

inline constexpr std::uint8_t kTcp = 6;
inline constexpr std::uint8_t kUdp = 17;

// The high and low halves of an IPv6 address. An IPv4 address is {0, address}.
using Address = std::array<std::uint64_t, 2>;

// One direction of a conversation, by the outermost IP header. All zeroes if there is none.
struct FlowKey {
  Address source{};
  Address destination{};
  // 0 unless the packet holds TCP or UDP ports, which a later fragment does not.
  std::uint16_t source_port = 0;
  std::uint16_t destination_port = 0;
  std::uint8_t protocol = 0;  // After any IPv6 extension headers.
  std::uint8_t ip_version = 0;

  // Spelt out, as the default would call memcmp twice for each packet.
  bool operator==(const FlowKey& other) const noexcept {
    return source[1] == other.source[1] && destination[1] == other.destination[1] &&
           source[0] == other.source[0] && destination[0] == other.destination[0] &&
           small_fields() == other.small_fields();
  }

  std::uint64_t hash() const noexcept {
    return mix(fold(fold(small_fields(), source[0]), source[1]) +
               fold(fold(1, destination[0]), destination[1]));
  }

  std::uint64_t small_fields() const noexcept {
    return source_port | std::uint64_t{destination_port} << 16 | std::uint64_t{protocol} << 32 |
           std::uint64_t{ip_version} << 40;
  }
};

struct Headers {
  FlowKey key;
  std::uint8_t tcp_flags = 0;

  bool operator==(const Headers&) const = default;
  bool is_ip() const noexcept { return key.ip_version != 0; }
};

// Takes any bytes, and reads none outside `frame`. Parsing stops at the first header that is cut
// off or malformed, and keeps the fields found before it.
void parse_headers(LinkType link, std::string_view frame, Headers& headers) noexcept;

// The size of the frame's link header, which an Ethernet header would replace on Ethernet. It
// leaves out VLAN tags, MPLS labels and PPPoE. 0 for a link type that tare doesn't parse.
std::size_t link_header_bytes(LinkType link, std::string_view frame) noexcept;

// Converts one of libpcap's DLT_ values.
LinkType link_type_of(int datalink) noexcept;

}  // namespace tare::packets
