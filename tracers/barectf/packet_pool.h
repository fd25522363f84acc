// barectf leaves buffer management to its platform. This pool divides the budget into packets that
// all threads share, and reuses the packet that was closed first.
#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/base/function_ref.h"

struct barectf_ctx;  // NOLINT(readability-identifier-naming)

namespace tare::barectf {

class PacketPool {
 public:
  explicit PacketPool(std::uint64_t budget_bytes);

  std::uint32_t packet_bytes() const { return packet_bytes_; }
  std::uint64_t lost_events() const;

  void attach(barectf_ctx& stream);
  // Takes back the stream's packet, which the stream must have closed.
  void detach(barectf_ctx& stream) noexcept;
  // Gives the stream a packet in place of its closed one. Fails if other streams hold them all.
  bool exchange(barectf_ctx& stream) noexcept;

  // Visits each stream's packets in order, up to the end of their content. `is_full` says that the
  // rest of the packet is padding. No stream may be tracing.
  using Visitor = FunctionRef<void(std::span<const std::uint8_t> content, bool is_full)>;
  void visit_packets(Visitor visit) const;

 private:
  struct Closed {
    std::uint8_t* packet = nullptr;
    std::uint32_t content_bytes = 0;
    bool is_full = false;
  };

  void retire(const barectf_ctx& stream, bool is_full) noexcept;

  const std::uint32_t packet_bytes_;
  std::vector<std::uint8_t> memory_;
  mutable std::mutex mutex_;  // Guards the rest.
  // A ring, in which [oldest_, end_) are the packets that no stream holds.
  std::vector<Closed> closed_;
  std::uint64_t oldest_ = 0;
  std::uint64_t end_ = 0;
  std::vector<const barectf_ctx*> streams_;
  std::uint64_t lost_by_detached_ = 0;
};

}  // namespace tare::barectf
