// libpcap's reader, on bytes in memory that it is given a piece at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "workloads/packets/traffic.h"

struct pcap;  // NOLINT(readability-identifier-naming): libpcap's.

namespace tare::packets {

// What is wrong with a capture, without the file's name or the place.
struct CaptureError : std::runtime_error {
  enum class Cause : std::uint8_t { kCutOff, kNoCapture, kOther };

  CaptureError(Cause why, const std::string& detail) : std::runtime_error(detail), cause(why) {}

  Cause cause;
};

struct CapturedPacket {
  LinkType link = LinkType::kOther;
  std::string_view bytes;  // Valid until the next packet is read.
  std::uint32_t wire_bytes = 0;
};

// Everything throws CaptureError.
class CaptureStream {
 public:
  // `start` is a whole pcap file, or a pcapng section's header and one interface's description.
  explicit CaptureStream(std::string_view start);
  CaptureStream(const CaptureStream&) = delete;
  CaptureStream& operator=(const CaptureStream&) = delete;

  // Supplies more bytes. All that was given before must have been read.
  void give(std::string_view bytes) { unread_ = bytes; }
  // Empty at the end of the bytes, after which no more may be given.
  std::optional<CapturedPacket> next();

 private:
  struct Close {
    void operator()(pcap* capture) const;
  };

  std::string_view unread_;
  std::unique_ptr<pcap, Close> capture_;
  LinkType link_ = LinkType::kOther;
};

}  // namespace tare::packets
