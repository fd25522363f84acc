#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace tare::gc {

using GreyEntry = std::uintptr_t;

// Entries in packets of a size that one thread takes at a time. Not thread-safe.
class PacketStack {
 public:
  static constexpr std::size_t kPacketEntries = 256;

  bool empty() const noexcept { return in_use_ == 0; }
  // Keeps the packets for later use.
  void clear() noexcept { in_use_ = 0; }

  void push(std::span<const GreyEntry> entries) {
    while (!entries.empty()) {
      // The first few packets stay apart however small, so that several markers can each take one.
      constexpr std::size_t kUnmergedPackets = 16;
      if (in_use_ < kUnmergedPackets ||
          packets_[in_use_ - 1]->size + entries.size() > kPacketEntries) {
        if (in_use_ == packets_.size()) packets_.push_back(std::make_unique<Packet>());
        packets_[in_use_++]->size = 0;
      }
      Packet& packet = *packets_[in_use_ - 1];
      const std::size_t count = std::min(entries.size(), kPacketEntries);
      std::copy_n(entries.begin(), count, packet.entries.begin() + packet.size);
      packet.size += count;
      entries = entries.subspan(count);
    }
  }

  // Copies out the newest packet, and returns how many entries it had.
  std::size_t pop(GreyEntry* into) noexcept {
    const Packet& packet = *packets_[--in_use_];
    std::copy_n(packet.entries.begin(), packet.size, into);
    return packet.size;
  }

 private:
  struct Packet {
    std::size_t size = 0;
    std::array<GreyEntry, kPacketEntries> entries;
  };

  std::vector<std::unique_ptr<Packet>> packets_;  // Those past in_use_ are spare.
  std::size_t in_use_ = 0;
};

}  // namespace tare::gc
