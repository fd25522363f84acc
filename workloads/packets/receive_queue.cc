#include "workloads/packets/receive_queue.h"

#include <algorithm>

#include "workloads/packets/udp_link.h"

namespace tare::packets {
namespace {

// A batch of huge frames ends early, which bounds the buffer that receives it.
constexpr std::size_t kFullBatchBytes = 16 * kMiB;

std::size_t longest_of(std::span<const Frame> frames) {
  std::uint32_t longest = 0;
  for (const Frame& frame : frames) longest = std::max(longest, frame.captured_bytes);
  return longest;
}

}  // namespace

ReceiveQueue::ReceiveQueue(const Traffic& traffic, std::span<const Frame> frames, std::size_t batch,
                           Transport transport)
    : traffic_(traffic), frames_(frames), bytes_(batch), packets_(batch) {
  if (transport == Transport::kUdpSockets) link_ = std::make_unique<UdpLink>(longest_of(frames));
}

ReceiveQueue::~ReceiveQueue() = default;

std::span<const Packet> ReceiveQueue::next_batch(MutatorThread& thread) {
  const std::size_t wanted = std::min<std::uint64_t>(packets_.size(), remaining_);
  const std::size_t first = next_;
  std::size_t count = 0;
  for (std::size_t batch_bytes = 0; count < wanted && batch_bytes < kFullBatchBytes; ++count) {
    const Frame& frame = frames_[next_];
    bytes_[count] = traffic_.bytes_of(frame);
    __builtin_prefetch(bytes_[count].data());
    batch_bytes += frame.captured_bytes;
    packets_[count].captured_bytes = frame.captured_bytes;
    packets_[count].wire_bytes = frame.wire_bytes;
    packets_[count].pass = pass_;
    if (++next_ == frames_.size()) {
      next_ = 0;
      ++pass_;
    }
  }
  remaining_ -= count;
  if (link_) {
    const BlockingRegion in_kernel(thread);
    link_->carry({bytes_.data(), count});
  }
  const auto parse_batch = [&](auto link_at) {
    for (std::size_t index = 0; index < count; ++index) {
      parse_headers(link_at(index), bytes_[index], packets_[index].headers);
      thread.safepoint();
    }
  };
  // Only traffic with mixed link types pays for looking up each frame's type.
  if (const LinkType link = traffic_.link; link != LinkType::kMixed) {
    parse_batch([link](std::size_t /*index*/) { return link; });
  } else {
    parse_batch([&](std::size_t index) {
      return traffic_.link_of(frames_[(first + index) % frames_.size()]);
    });
  }
  // A loop of its own: reading a key straight after its bytes were stored would stall.
  for (Packet& packet : std::span(packets_).first(count)) {
    packet.flow_hash = packet.headers.key.hash();
  }
  return {packets_.data(), count};
}

std::size_t ReceiveQueue::memory_bytes(std::span<const Frame> frames, std::size_t batch,
                                       Transport transport) {
  const std::size_t own_bytes = batch * (sizeof(Packet) + sizeof(std::string_view));
  if (transport == Transport::kMemory) return own_bytes;
  const std::size_t longest = longest_of(frames);
  return own_bytes +
         UdpLink::memory_bytes(longest, std::min(batch * longest, kFullBatchBytes + longest));
}

}  // namespace tare::packets
