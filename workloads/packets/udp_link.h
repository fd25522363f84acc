// Carries frames through the kernel's UDP stack, between two sockets that are bound to ephemeral
// ports of 127.0.0.1 and connected to each other.
//
// On loopback, UDP drops a datagram only if the receive buffer is full. So one thread sends and
// receives in turns, and sends no more in a turn than that buffer is sure to hold. A datagram is an
// offset in the batch followed by a piece of one frame, so a frame may be of any length, and order
// doesn't matter.
#pragma once

#include <sys/socket.h>
#include <sys/uio.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/owned_fd.h"

namespace tare::packets {

class UdpLink {
 public:
  // Throws UsageError if this machine allows no such sockets.
  explicit UdpLink(std::size_t longest_frame_bytes);

  // Sends the frames, and points each at its received copy, which lasts until the next call.
  // Blocks. Throws std::system_error if a call fails or waits for ten seconds.
  void carry(std::span<std::string_view> frames);

  // An upper bound on the memory of a link that carries batches of this size.
  static std::size_t memory_bytes(std::size_t longest_frame_bytes, std::size_t batch_bytes);

 private:
  struct Piece {
    std::uint32_t offset = 0;
    std::array<iovec, 2> parts{};  // The offset, then the bytes.
  };

  // Well under the 1,000 packets that Linux queues for a CPU by default.
  static constexpr std::size_t kTurnDatagrams = 128;

  void enqueue(std::size_t offset, std::string_view bytes);
  void send_turn();
  void receive_turn();

  const OwnedFd sender_;
  const OwnedFd receiver_;
  std::size_t window_bytes_ = 0;  // The receive buffer, as the kernel accounts for it.
  std::size_t piece_bytes_ = 0;
  std::size_t queued_ = 0;
  std::size_t queued_charge_bytes_ = 0;
  std::array<Piece, kTurnDatagrams> outgoing_{};
  std::array<Piece, kTurnDatagrams> incoming_{};
  std::array<mmsghdr, kTurnDatagrams> sends_{};
  std::array<mmsghdr, kTurnDatagrams> receives_{};
  std::vector<char> slots_;  // Where datagrams land: piece_bytes_ for each.
  std::vector<char> received_;
};

}  // namespace tare::packets
