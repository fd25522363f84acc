#include "workloads/packets/headers.h"

#include <endian.h>
#include <pcap/dlt.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace tare::packets {
namespace {

// Each function below checks the size of `bytes` before it reads at a fixed offset.
template <class Word>
Word raw_at(std::string_view bytes, std::size_t offset) {
  Word word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}
std::uint8_t u8_at(std::string_view bytes, std::size_t offset) {
  return raw_at<std::uint8_t>(bytes, offset);
}
std::uint16_t u16_at(std::string_view bytes, std::size_t offset) {
  return be16toh(raw_at<std::uint16_t>(bytes, offset));
}
std::uint32_t u32_at(std::string_view bytes, std::size_t offset) {
  return be32toh(raw_at<std::uint32_t>(bytes, offset));
}
Address ipv6_address_at(std::string_view bytes, std::size_t offset) {
  return {be64toh(raw_at<std::uint64_t>(bytes, offset)),
          be64toh(raw_at<std::uint64_t>(bytes, offset + 8))};
}

std::string_view after(std::string_view bytes, std::size_t count) {
  bytes.remove_prefix(std::min(count, bytes.size()));
  return bytes;
}

void parse_transport(std::string_view bytes, Headers& headers) {
  constexpr std::size_t kTcpFlagsOffset = 13;
  FlowKey& key = headers.key;
  if ((key.protocol != kTcp && key.protocol != kUdp) || bytes.size() < 4) return;
  key.source_port = u16_at(bytes, 0);
  key.destination_port = u16_at(bytes, 2);
  if (key.protocol == kTcp && bytes.size() > kTcpFlagsOffset) {
    headers.tcp_flags = u8_at(bytes, kTcpFlagsOffset);
  }
}

void parse_ipv4(std::string_view bytes, Headers& headers) {
  constexpr std::size_t kFixedBytes = 20;
  if (bytes.size() < kFixedBytes || u8_at(bytes, 0) >> 4 != 4) return;
  const std::size_t header_bytes = (u8_at(bytes, 0) & 0xfU) * 4;
  if (header_bytes < kFixedBytes) return;
  headers.key.ip_version = 4;
  headers.key.protocol = u8_at(bytes, 9);
  headers.key.source = {0, u32_at(bytes, 12)};
  headers.key.destination = {0, u32_at(bytes, 16)};
  const bool later_fragment = (u16_at(bytes, 6) & 0x1fff) != 0;
  if (later_fragment) return;
  // The length cuts off the link's padding. Segmentation offload leaves it 0 in captures.
  if (const std::size_t total = u16_at(bytes, 2); total != 0) bytes = bytes.substr(0, total);
  parse_transport(after(bytes, header_bytes), headers);
}

enum Ipv6Extension : std::uint8_t {
  kHopByHop = 0,
  kRouting = 43,
  kFragment = 44,
  kAuthentication = 51,
  kDestinationOptions = 60,
};

void parse_ipv6(std::string_view bytes, Headers& headers) {
  constexpr std::size_t kFixedBytes = 40;
  constexpr std::size_t kLeastExtensionBytes = 8;
  if (bytes.size() < kFixedBytes || u8_at(bytes, 0) >> 4 != 6) return;
  FlowKey& key = headers.key;
  key.ip_version = 6;
  key.protocol = u8_at(bytes, 6);
  key.source = ipv6_address_at(bytes, 8);
  key.destination = ipv6_address_at(bytes, 24);
  const std::size_t payload_bytes = u16_at(bytes, 4);  // 0 in a jumbogram.
  bytes = after(bytes, kFixedBytes);
  if (payload_bytes != 0) bytes = bytes.substr(0, payload_bytes);
  while (bytes.size() >= kLeastExtensionBytes) {
    const std::size_t length = u8_at(bytes, 1);
    std::size_t extension_bytes = kLeastExtensionBytes;
    bool later_fragment = false;
    if (key.protocol == kHopByHop || key.protocol == kRouting ||
        key.protocol == kDestinationOptions) {
      extension_bytes += length * 8;
    } else if (key.protocol == kAuthentication) {
      extension_bytes += length * 4;
    } else if (key.protocol == kFragment) {
      later_fragment = u16_at(bytes, 2) >> 3 != 0;
    } else {
      break;
    }
    key.protocol = u8_at(bytes, 0);
    if (later_fragment) return;
    bytes = after(bytes, extension_bytes);
  }
  parse_transport(bytes, headers);
}

// For a link or tunnel that doesn't say which version of IP it carries.
void parse_ip(std::string_view bytes, Headers& headers) {
  parse_ipv4(bytes, headers);
  parse_ipv6(bytes, headers);
}

void parse_mpls(std::string_view bytes, Headers& headers) {
  constexpr std::size_t kLabelBytes = 4;
  while (bytes.size() >= kLabelBytes) {
    const bool is_bottom_of_stack = (u8_at(bytes, 2) & 1) != 0;
    bytes.remove_prefix(kLabelBytes);
    if (is_bottom_of_stack) return parse_ip(bytes, headers);
  }
}

// Peers may agree to leave out the address and control bytes, and the protocol's leading 0.
std::size_t ppp_header_bytes(std::string_view bytes) {
  // pppd's captures have a direction, 0 or 1, in place of the address 0xff.
  const std::size_t protocol_at =
      bytes.size() >= 2 && u8_at(bytes, 1) == 3 && (u8_at(bytes, 0) == 0xff || u8_at(bytes, 0) <= 1)
          ? 2
          : 0;
  const bool is_short = bytes.size() > protocol_at && (u8_at(bytes, protocol_at) & 1) != 0;
  return protocol_at + (is_short ? 1 : 2);
}

void parse_ppp(std::string_view bytes, Headers& headers) {
  const std::size_t header_bytes = ppp_header_bytes(bytes);
  if (bytes.size() < header_bytes) return;
  const std::uint16_t protocol =
      header_bytes % 2 == 1 ? u8_at(bytes, header_bytes - 1) : u16_at(bytes, header_bytes - 2);
  bytes.remove_prefix(header_bytes);
  if (protocol == 0x0021) parse_ipv4(bytes, headers);
  if (protocol == 0x0057) parse_ipv6(bytes, headers);
  if (protocol == 0x0281 || protocol == 0x0283) parse_mpls(bytes, headers);
}

void parse_pppoe(std::string_view bytes, Headers& headers) {
  constexpr std::uint16_t kSessionData = 0x1100;  // Version 1, type 1, code 0.
  if (bytes.size() >= 6 && u16_at(bytes, 0) == kSessionData) parse_ppp(after(bytes, 6), headers);
}

// Parses PPPoE, MPLS or SNAP between Ethernet and IP. Out of line, to keep the usual path short.
[[gnu::noinline]] void parse_shim(std::uint16_t type, std::string_view bytes, Headers& headers) {
  using namespace std::string_view_literals;
  constexpr std::uint16_t kLargestLength = 1500;  // Up to this, the type is 802.3's length.
  if (type == 0x8864) parse_pppoe(bytes, headers);
  if (type == 0x8847 || type == 0x8848) parse_mpls(bytes, headers);
  if (type <= kLargestLength && (bytes.starts_with("\xaa\xaa\x03\0\0\0\x08\0"sv) ||
                                 bytes.starts_with("\xaa\xaa\x03\0\0\0\x86\xdd"sv))) {
    parse_ip(after(bytes, 8), headers);  // After LLC and SNAP.
  }
}

void parse_by_ether_type(std::uint16_t type, std::string_view bytes, Headers& headers) {
  // 802.1Q, 802.1ad, and the tag that switches used for stacking before 802.1ad.
  while ((type == 0x8100 || type == 0x88a8 || type == 0x9100) && bytes.size() >= 4) {
    type = u16_at(bytes, 2);
    bytes.remove_prefix(4);
  }
  if (type == 0x0800) return parse_ipv4(bytes, headers);
  if (type == 0x86dd) return parse_ipv6(bytes, headers);
  parse_shim(type, bytes, headers);
}

// The family is in the byte order of the capturing host, and systems number IPv6 differently.
void parse_by_family(std::uint32_t word, std::string_view bytes, Headers& headers) {
  const std::uint32_t family = word > 0xffff ? __builtin_bswap32(word) : word;
  if (family == 2) parse_ipv4(bytes, headers);
  if (family == 10 || family == 23 || family == 24 || family == 28 || family == 30) {
    parse_ipv6(bytes, headers);
  }
}

// Four bytes, then attributes, of which one is the packet. libpcap has put each attribute's length
// and type in this machine's byte order.
std::size_t nflog_header_bytes(std::string_view frame) {
  constexpr std::uint16_t kPayload = 9;
  for (std::size_t at = 4; at + 4 <= frame.size();) {
    if (raw_at<std::uint16_t>(frame, at + 2) == kPayload) return at + 4;
    const std::size_t length = raw_at<std::uint16_t>(frame, at);
    if (length < 4) break;
    at += (length + 3) / 4 * 4;
  }
  return frame.size();
}

// macOS puts a header of its own before a frame of any link type.
struct Pktap {
  std::size_t header_bytes = 0;
  LinkType link = LinkType::kOther;
};

Pktap pktap_of(std::string_view frame) {
  constexpr std::uint32_t kPacketFollows = 1;
  const auto word = [frame](std::size_t at) { return le32toh(raw_at<std::uint32_t>(frame, at)); };
  if (frame.size() < 12 || word(4) != kPacketFollows) return {};
  const LinkType link = link_type_of(static_cast<int>(word(8)));
  return {word(0), link == LinkType::kPktap ? LinkType::kOther : link};
}

// 0 where the link has no header, or one whose size varies.
constexpr std::size_t fixed_header_bytes(LinkType link) {
  switch (link) {
    case LinkType::kEthernet:
      return 14;
    case LinkType::kLinuxCooked:
      return 16;
    case LinkType::kLinuxCookedV2:
      return 20;
    case LinkType::kBsdLoopback:
    case LinkType::kCiscoHdlc:
      return 4;
    default:
      return 0;
  }
}

// Out of line, to keep the usual links' path short. `frame` isn't empty.
[[gnu::noinline]] void parse_rare_link(LinkType link, std::string_view frame, Headers& headers) {
  switch (link) {
    case LinkType::kMpls:
      return parse_mpls(frame, headers);
    case LinkType::kNflog:
      // The family is Linux's: 2 and 10 are IP, and a bridge's packet may be.
      if (const int family = u8_at(frame, 0); family == 2 || family == 7 || family == 10) {
        parse_ip(after(frame, nflog_header_bytes(frame)), headers);
      }
      return;
    case LinkType::kPktap: {
      const Pktap pktap = pktap_of(frame);
      return parse_headers(pktap.link, after(frame, pktap.header_bytes), headers);
    }
    case LinkType::kPpp:
      // A serial line may carry Cisco's HDLC instead, which has these addresses.
      if (u8_at(frame, 0) != 0x0f && u8_at(frame, 0) != 0x8f) return parse_ppp(frame, headers);
      return parse_headers(LinkType::kCiscoHdlc, frame, headers);
    case LinkType::kPppWithDirection:
      return parse_ppp(after(frame, 1), headers);
    case LinkType::kPppoe:
      return parse_pppoe(frame, headers);
    default:
      return;
  }
}

}  // namespace

LinkType link_type_of(int datalink) noexcept {
  using enum LinkType;
  constexpr std::pair<int, LinkType> kLinks[] = {{DLT_EN10MB, kEthernet},
                                                 {DLT_LINUX_SLL, kLinuxCooked},
                                                 {DLT_LINUX_SLL2, kLinuxCookedV2},
                                                 {DLT_RAW, kRawIp},
                                                 {DLT_IPV4, kRawIp},
                                                 {DLT_IPV6, kRawIp},
                                                 {DLT_NULL, kBsdLoopback},
                                                 {DLT_LOOP, kBsdLoopback},
                                                 {DLT_C_HDLC, kCiscoHdlc},
                                                 {DLT_MPLS, kMpls},
                                                 {DLT_NFLOG, kNflog},
                                                 {DLT_PKTAP, kPktap},
                                                 {DLT_PPP, kPpp},
                                                 {DLT_PPP_SERIAL, kPpp},
                                                 {DLT_PPP_PPPD, kPpp},
                                                 {DLT_PPP_WITH_DIR, kPppWithDirection},
                                                 {DLT_PPP_ETHER, kPppoe}};
  for (const auto& [known, link] : kLinks) {
    if (known == datalink) return link;
  }
  return kOther;
}

std::size_t link_header_bytes(LinkType link, std::string_view frame) noexcept {
  switch (link) {
    case LinkType::kNflog:
      return nflog_header_bytes(frame);
    case LinkType::kPktap: {
      const Pktap pktap = pktap_of(frame);
      return pktap.header_bytes + link_header_bytes(pktap.link, after(frame, pktap.header_bytes));
    }
    case LinkType::kPpp:
      return ppp_header_bytes(frame);
    case LinkType::kPppWithDirection:
      return 1 + ppp_header_bytes(after(frame, 1));
    default:
      return fixed_header_bytes(link);
  }
}

void parse_headers(LinkType link, std::string_view frame, Headers& headers) noexcept {
  headers = {};
  constexpr std::size_t kEthernetBytes = fixed_header_bytes(LinkType::kEthernet);
  if (link == LinkType::kEthernet && frame.size() > kEthernetBytes) [[likely]] {
    return parse_by_ether_type(u16_at(frame, kEthernetBytes - 2), after(frame, kEthernetBytes),
                               headers);
  }
  const std::size_t link_bytes = fixed_header_bytes(link);
  if (frame.size() <= link_bytes) return;
  const std::string_view payload = after(frame, link_bytes);
  switch (link) {
    case LinkType::kLinuxCooked:
    case LinkType::kCiscoHdlc:
      return parse_by_ether_type(u16_at(frame, link_bytes - 2), payload, headers);
    case LinkType::kLinuxCookedV2:
      return parse_by_ether_type(u16_at(frame, 0), payload, headers);
    case LinkType::kRawIp:
      return parse_ip(payload, headers);
    case LinkType::kBsdLoopback:
      return parse_by_family(u32_at(frame, 0), payload, headers);
    default:
      return parse_rare_link(link, frame, headers);
  }
}

}  // namespace tare::packets
