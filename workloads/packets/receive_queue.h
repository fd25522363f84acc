#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/mutators/mutator_thread.h"
#include "workloads/packets/tally.h"
#include "workloads/packets/traffic.h"

namespace tare::packets {

class UdpLink;

enum class Transport : std::uint8_t { kMemory, kUdpSockets };

// Delivers one worker's share of the traffic in parsed batches, over and over. A batch runs on
// from one pass into the next, so a capture of three packets fills batches as a long one does.
class ReceiveQueue {
 public:
  ReceiveQueue(const Traffic& traffic, std::span<const Frame> frames, std::size_t batch,
               Transport transport);
  ~ReceiveQueue();
  ReceiveQueue(const ReceiveQueue&) = delete;
  ReceiveQueue& operator=(const ReceiveQueue&) = delete;

  void replay(std::uint64_t passes) noexcept { remaining_ = passes * frames_.size(); }

  // Valid until the next call, and empty when the replay is over. A safepoint.
  std::span<const Packet> next_batch(MutatorThread& thread);

  static std::size_t memory_bytes(std::span<const Frame> frames, std::size_t batch,
                                  Transport transport);

 private:
  const Traffic& traffic_;
  std::span<const Frame> frames_;
  std::unique_ptr<UdpLink> link_;  // Null if frames are read in place.
  std::vector<std::string_view> bytes_;
  std::vector<Packet> packets_;
  std::size_t next_ = 0;
  std::uint32_t pass_ = 0;
  std::uint64_t remaining_ = 0;
};

}  // namespace tare::packets
