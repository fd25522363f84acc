#include "tracers/barectf/packet_pool.h"

#include <barectf.h>

#include <algorithm>
#include <bit>

namespace tare::barectf {

// Small budgets get small packets, so that there is still one for each of many threads.
PacketPool::PacketPool(std::uint64_t budget_bytes)
    : packet_bytes_(static_cast<std::uint32_t>(
          std::clamp<std::uint64_t>(std::bit_floor(budget_bytes / 256), 512, 4096))),
      memory_(budget_bytes / packet_bytes_ * packet_bytes_) {
  closed_.reserve(memory_.size() / packet_bytes_);
  for (std::size_t at = 0; at < memory_.size(); at += packet_bytes_) {
    closed_.push_back({&memory_[at]});
  }
  end_ = closed_.size();
}

std::uint64_t PacketPool::lost_events() const {
  const std::lock_guard lock(mutex_);
  std::uint64_t lost = lost_by_detached_;
  for (const barectf_ctx* stream : streams_) lost += stream->events_discarded;
  return lost;
}

void PacketPool::attach(barectf_ctx& stream) {
  const std::lock_guard lock(mutex_);
  streams_.push_back(&stream);
}

void PacketPool::detach(barectf_ctx& stream) noexcept {
  const std::lock_guard lock(mutex_);
  retire(stream, false);
  lost_by_detached_ += stream.events_discarded;
  std::erase(streams_, &stream);
}

bool PacketPool::exchange(barectf_ctx& stream) noexcept {
  const std::lock_guard lock(mutex_);
  retire(stream, true);
  if (oldest_ == end_) return false;
  barectf_packet_set_buf(&stream, closed_[oldest_++ % closed_.size()].packet, packet_bytes_);
  return true;
}

void PacketPool::retire(const barectf_ctx& stream, bool is_full) noexcept {
  if (stream.buf == nullptr) return;
  closed_[end_++ % closed_.size()] = {stream.buf, stream.content_size / 8, is_full};
}

void PacketPool::visit_packets(Visitor visit) const {
  const std::lock_guard lock(mutex_);
  for (std::uint64_t index = oldest_; index < end_; ++index) {
    const Closed& closed = closed_[index % closed_.size()];
    if (closed.content_bytes != 0) visit({closed.packet, closed.content_bytes}, closed.is_full);
  }
  for (const barectf_ctx* stream : streams_) {
    if (stream->buf != nullptr) visit({stream->buf, stream->at / 8}, false);
  }
}

}  // namespace tare::barectf
