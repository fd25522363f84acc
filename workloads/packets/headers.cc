#include "workloads/packets/headers.h"

#include <endian.h>

#include <algorithm>
#include <cstring>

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

void parse_by_ether_type(std::uint16_t type, std::string_view bytes, Headers& headers) {
  // 802.1Q, 802.1ad, and the tag that switches used for stacking before 802.1ad.
  while ((type == 0x8100 || type == 0x88a8 || type == 0x9100) && bytes.size() >= 4) {
    type = u16_at(bytes, 2);
    bytes.remove_prefix(4);
  }
  if (type == 0x0800) parse_ipv4(bytes, headers);
  if (type == 0x86dd) parse_ipv6(bytes, headers);
}

// The family is in the byte order of the capturing host, and systems number IPv6 differently.
void parse_by_family(std::uint32_t word, std::string_view bytes, Headers& headers) {
  const std::uint32_t family = word > 0xffff ? __builtin_bswap32(word) : word;
  if (family == 2) parse_ipv4(bytes, headers);
  if (family == 10 || family == 23 || family == 24 || family == 28 || family == 30) {
    parse_ipv6(bytes, headers);
  }
}

}  // namespace

std::size_t link_header_bytes(LinkType link) noexcept {
  switch (link) {
    case LinkType::kEthernet:
      return 14;
    case LinkType::kLinuxCooked:
      return 16;
    case LinkType::kLinuxCookedV2:
      return 20;
    case LinkType::kBsdLoopback:
      return 4;
    default:
      return 0;
  }
}

void parse_headers(LinkType link, std::string_view frame, Headers& headers) noexcept {
  headers = {};
  const std::size_t link_bytes = link_header_bytes(link);
  if (frame.size() <= link_bytes) return;
  const std::string_view payload = after(frame, link_bytes);
  switch (link) {
    case LinkType::kEthernet:
    case LinkType::kLinuxCooked:
      parse_by_ether_type(u16_at(frame, link_bytes - 2), payload, headers);
      break;
    case LinkType::kLinuxCookedV2:
      parse_by_ether_type(u16_at(frame, 0), payload, headers);
      break;
    case LinkType::kRawIp:
      parse_ipv4(payload, headers);
      parse_ipv6(payload, headers);
      break;
    case LinkType::kBsdLoopback:
      parse_by_family(u32_at(frame, 0), payload, headers);
      break;
    case LinkType::kOther:
      break;
  }
}

}  // namespace tare::packets
