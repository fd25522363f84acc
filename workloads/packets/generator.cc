#include "workloads/packets/generator.h"

#include <algorithm>
#include <array>

namespace tare::packets {
namespace {

// Ethernet, two tags, IPv6, an extension header, TCP and the FCS.
constexpr std::uint32_t kLongestHeadersSize = 14 + 8 + 40 + 8 + 20 + kFcsBytes;

struct Sender {
  FlowKey key;
  std::uint32_t tags = 0;
  bool has_extension = false;
  std::uint32_t packets = 0;
  std::uint32_t sent = 0;

  std::uint32_t link_bytes() const { return 14 + 4 * tags; }
  std::uint32_t ip_bytes() const { return key.ip_version == 4 ? 20 : has_extension ? 48 : 40; }
  std::uint32_t transport_bytes() const { return key.protocol == kTcp ? 20 : 8; }
};

Sender new_sender(Random& random, bool short_headers) {
  constexpr std::array<std::uint16_t, 8> kServices{443, 443, 443, 80, 53, 22, 5432, 8080};
  constexpr std::uint64_t kDocumentationPrefix = std::uint64_t{0x20010db8} << 32;
  Sender sender;
  FlowKey& key = sender.key;
  key.ip_version = random.below(4) == 0 && !short_headers ? 6 : 4;
  for (Address* address : {&key.source, &key.destination}) {
    const std::uint64_t bits = random.next();
    *address = key.ip_version == 4 ? Address{0, bits >> 32}
                                   : Address{kDocumentationPrefix | bits >> 32, random.next()};
  }
  key.protocol = random.below(4) == 0 ? kUdp : kTcp;
  key.source_port = static_cast<std::uint16_t>(32768 + random.below(28232));
  key.destination_port = kServices[random.below(kServices.size())];
  if (random.below(8) == 0) sender.tags = random.below(4) == 0 && !short_headers ? 2 : 1;
  sender.has_extension = key.ip_version == 6 && random.below(8) == 0;
  const bool elephant = random.below(16) == 0;
  sender.packets = 2 + random.below(elephant ? 512 : 12);
  return sender;
}

std::uint32_t imix_size(Random& random) {
  const std::uint32_t draw = random.below(12);
  return draw < 7 ? kLeastFrameSize : draw < 11 ? 594 : 1518;
}

std::uint8_t next_tcp_flags(const Sender& sender) {
  constexpr std::uint8_t kFin = 0x01, kSyn = 0x02, kAck = 0x10;
  if (sender.key.protocol != kTcp) return 0;
  if (sender.sent == 0) return kSyn;
  return sender.sent + 1 == sender.packets ? kFin | kAck : kAck;
}

// Appends the low `count` bytes of `value` in network order.
void put(std::string& out, std::uint64_t value, int count) {
  while (count-- > 0) out.push_back(static_cast<char>(value >> (8 * count)));
}

void put_ethernet(std::string& out, const Sender& sender) {
  put(out, 0x020000000001, 6);
  put(out, 0x020000000002, 6);
  if (sender.tags == 2) put(out, 0x88a80000 | 100, 4);
  if (sender.tags >= 1) put(out, 0x81000000 | 200, 4);
  put(out, sender.key.ip_version == 4 ? 0x0800 : 0x86dd, 2);
}

// Checksums are left 0, as they are where a network card fills them in.
void put_ip(std::string& out, const Sender& sender, std::uint32_t total_bytes) {
  constexpr std::uint8_t kHopLimit = 64;
  const FlowKey& key = sender.key;
  if (key.ip_version == 4) {
    put(out, 0x45000000 | total_bytes, 4);
    put(out, sender.sent << 16 | 0x4000, 4);  // Identification, and don't fragment.
    put(out, kHopLimit << 24 | key.protocol << 16, 4);
    put(out, key.source[1] << 32 | key.destination[1], 8);
    return;
  }
  put(out, 0x60000000, 4);
  put(out, total_bytes - 40, 2);
  put(out, sender.has_extension ? 60 : key.protocol, 1);
  put(out, kHopLimit, 1);
  for (const Address& address : {key.source, key.destination}) {
    for (const std::uint64_t half : address) put(out, half, 8);
  }
  // Destination options that hold only padding.
  if (sender.has_extension) put(out, std::uint64_t{key.protocol} << 56 | 0x010400000000, 8);
}

void put_transport(std::string& out, const Sender& sender, std::uint32_t total_bytes) {
  put(out, sender.key.source_port, 2);
  put(out, sender.key.destination_port, 2);
  if (sender.key.protocol == kUdp) return put(out, total_bytes << 16, 4);
  put(out, std::uint64_t{sender.sent} << 32, 8);  // Sequence and acknowledgement numbers.
  put(out, 0x5000 | next_tcp_flags(sender), 2);
  put(out, 0xffff00000000, 6);  // Window, checksum and urgent pointer.
}

}  // namespace

Traffic generate_traffic(std::uint64_t seed, const TrafficShape& shape,
                         FunctionRef<void(const Frame&, const Headers&)> made) {
  constexpr std::size_t kAboveMixedMean = 400;
  Random random(seed);
  const bool mixed = shape.frame_size == 0;
  const bool short_headers = !mixed && shape.frame_size < kLongestHeadersSize;
  std::vector<Sender> senders(shape.active_flows);
  Traffic traffic;
  traffic.frames.reserve(shape.frames);
  traffic.bytes.reserve(shape.frames * (mixed ? kAboveMixedMean : shape.frame_size));
  for (std::uint32_t count = 0; count < shape.frames; ++count) {
    Sender& sender = senders[random.below(shape.active_flows)];
    if (sender.sent == sender.packets) sender = new_sender(random, short_headers);
    const std::uint32_t length =
        std::max((mixed ? imix_size(random) : shape.frame_size) - kFcsBytes,
                 sender.link_bytes() + sender.ip_bytes() + sender.transport_bytes());
    const Frame frame{static_cast<std::uint32_t>(traffic.bytes.size()), length, length};
    put_ethernet(traffic.bytes, sender);
    put_ip(traffic.bytes, sender, length - sender.link_bytes());
    put_transport(traffic.bytes, sender, length - sender.link_bytes() - sender.ip_bytes());
    traffic.bytes.resize(std::size_t{frame.offset} + length, static_cast<char>(count));
    traffic.frames.push_back(frame);
    made(frame, {sender.key, next_tcp_flags(sender)});
    ++sender.sent;
  }
  return traffic;
}

}  // namespace tare::packets
