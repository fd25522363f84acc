#include "workloads/packets/udp_link.h"

#include <fmt/core.h>
#include <netinet/in.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "runtime/base/errors.h"
#include "tare/workload.h"

namespace tare::packets {
namespace {

constexpr std::size_t kOffsetBytes = sizeof(std::uint32_t);
constexpr std::size_t kLongestPieceBytes = 65507 - kOffsetBytes;  // The most that IPv4 carries.
constexpr int kWantedBufferBytes = 1 << 20;  // The kernel doubles it, and may grant less.

// The kernel charges a datagram for its allocation, which may be rounded up to a power of two,
// and for its bookkeeping.
constexpr std::size_t kFixedChargeBytes = 2048;
constexpr std::size_t charge_for(std::size_t bytes) { return 2 * bytes + kFixedChargeBytes; }

void require_setup(bool worked, const char* step) {
  if (worked) return;
  throw UsageError(
      fmt::format("transport=udp cannot {} on 127.0.0.1: {}", step, std::strerror(errno)),
      "it needs the loopback interface up and two open files a worker; or use transport=memory");
}

// The result of sendmmsg or recvmmsg as a count, which is 0 if a signal interrupted it.
std::size_t datagrams_moved(int result, const char* call) {
  if (result >= 0) return static_cast<std::size_t>(result);
  if (errno == EINTR) return 0;
  throw std::system_error(errno == EAGAIN ? ETIMEDOUT : errno, std::generic_category(),
                          fmt::format("packets: {} on 127.0.0.1", call));
}

OwnedFd udp_socket() {
  OwnedFd opened(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  require_setup(opened.get() >= 0, "open a socket");
  return opened;
}

void connect_to_peer(const OwnedFd& own, const OwnedFd& peer) {
  sockaddr_in address{};
  socklen_t length = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  require_setup(
      getsockname(peer.get(), generic, &length) == 0 && connect(own.get(), generic, length) == 0,
      "connect its sockets");
}

}  // namespace

UdpLink::UdpLink(std::size_t longest_frame_bytes) : sender_(udp_socket()), receiver_(udp_socket()) {
  for (const int descriptor : {sender_.get(), receiver_.get()}) {
    const auto set = [&](int option, const auto& value) {
      require_setup(setsockopt(descriptor, SOL_SOCKET, option, &value, sizeof value) == 0,
                    "set up a socket");
    };
    set(SO_SNDTIMEO, timeval{.tv_sec = 10});
    set(SO_RCVTIMEO, timeval{.tv_sec = 10});
    set(SO_RCVBUF, kWantedBufferBytes);
    const sockaddr_in any_port{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    require_setup(
        bind(descriptor, reinterpret_cast<const sockaddr*>(&any_port), sizeof any_port) == 0,
        "bind a socket");
  }
  connect_to_peer(sender_, receiver_);
  connect_to_peer(receiver_, sender_);

  int granted = 0;
  socklen_t length = sizeof granted;
  require_setup(getsockopt(receiver_.get(), SOL_SOCKET, SO_RCVBUF, &granted, &length) == 0,
                "size a socket's buffer");
  // The kernel may go on charging for up to a quarter of the buffer after it has been read.
  window_bytes_ = std::max(static_cast<std::size_t>(granted) / 4 * 3, charge_for(256));
  piece_bytes_ = std::min({std::max<std::size_t>(longest_frame_bytes, 1), kLongestPieceBytes,
                           (window_bytes_ - kFixedChargeBytes) / 2});

  slots_.resize(kTurnDatagrams * piece_bytes_);
  for (std::size_t index = 0; index < kTurnDatagrams; ++index) {
    Piece& out = outgoing_[index];
    Piece& in = incoming_[index];
    out.parts[0] = {&out.offset, kOffsetBytes};
    in.parts = {{{&in.offset, kOffsetBytes}, {&slots_[index * piece_bytes_], piece_bytes_}}};
    sends_[index].msg_hdr = {.msg_iov = out.parts.data(), .msg_iovlen = out.parts.size()};
    receives_[index].msg_hdr = {.msg_iov = in.parts.data(), .msg_iovlen = in.parts.size()};
  }
}

std::size_t UdpLink::memory_bytes(std::size_t longest_frame_bytes, std::size_t batch_bytes) {
  return sizeof(UdpLink) + kTurnDatagrams * std::min(longest_frame_bytes, kLongestPieceBytes) +
         2 * batch_bytes + 2 * std::size_t{kWantedBufferBytes};
}

void UdpLink::carry(std::span<std::string_view> frames) {
  std::size_t total_bytes = 1;  // Never empty, so that even an empty frame has an address.
  for (const std::string_view frame : frames) total_bytes += frame.size();
  if (received_.size() < total_bytes) received_.resize(total_bytes);
  std::size_t offset = 0;
  for (std::string_view& frame : frames) {
    std::size_t done = 0;
    do {
      enqueue(offset + done, frame.substr(done, piece_bytes_));
      done += piece_bytes_;
    } while (done < frame.size());
    frame = {received_.data() + offset, frame.size()};
    offset += frame.size();
  }
  send_turn();
  receive_turn();
}

void UdpLink::enqueue(std::size_t offset, std::string_view bytes) {
  const std::size_t charge = charge_for(bytes.size());
  if (queued_ == kTurnDatagrams || queued_charge_bytes_ + charge > window_bytes_) {
    send_turn();
    receive_turn();
  }
  Piece& piece = outgoing_[queued_++];
  piece.offset = static_cast<std::uint32_t>(offset);
  piece.parts[1] = {const_cast<char*>(bytes.data()), bytes.size()};
  queued_charge_bytes_ += charge;
}

void UdpLink::send_turn() {
  for (std::size_t sent = 0; sent < queued_;) {
    const auto left = static_cast<unsigned>(queued_ - sent);
    sent += datagrams_moved(sendmmsg(sender_.get(), &sends_[sent], left, 0), "sendmmsg");
  }
}

void UdpLink::receive_turn() {
  while (queued_ > 0) {
    const std::size_t count =
        datagrams_moved(recvmmsg(receiver_.get(), receives_.data(), static_cast<unsigned>(queued_),
                                 MSG_WAITFORONE, nullptr),
                        "recvmmsg");
    for (std::size_t index = 0; index < count; ++index) {
      const Piece& piece = incoming_[index];
      const std::size_t length = receives_[index].msg_len;
      if (length < kOffsetBytes || piece.offset + (length - kOffsetBytes) > received_.size()) {
        throw CheckFailure("packets: a datagram arrived that was not sent");
      }
      std::memcpy(received_.data() + piece.offset, piece.parts[1].iov_base, length - kOffsetBytes);
    }
    queued_ -= count;
  }
  queued_charge_bytes_ = 0;
}

}  // namespace tare::packets
