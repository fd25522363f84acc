#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/units.h"

namespace tare::packets {

// One pass over the traffic is held in memory, so that no file is read while timing.
inline constexpr std::uint64_t kMaxTrafficBytes = kGiB;
inline constexpr std::uint64_t kMaxFrames = 10'000'000;

enum class LinkType : std::uint8_t {
  kEthernet,
  kLinuxCooked,
  kLinuxCookedV2,
  kRawIp,
  kBsdLoopback,
  kCiscoHdlc,
  kMpls,
  kNflog,
  kPktap,
  kPpp,
  kPppWithDirection,
  kPppoe,
  kOther,  // Taken to carry no IP.
  // Only for a whole Traffic: the byte before each of its frames holds that frame's LinkType.
  kMixed,
};

struct Frame {
  std::uint32_t offset;  // Into Traffic::bytes.
  std::uint32_t captured_bytes;
  std::uint32_t wire_bytes;  // Before any snapshot length cut it, and without the FCS.
};

struct Traffic {
  LinkType link = LinkType::kEthernet;
  std::string bytes;
  std::vector<Frame> frames;

  std::string_view bytes_of(const Frame& frame) const noexcept {
    return {bytes.data() + frame.offset, frame.captured_bytes};
  }
  LinkType link_of(const Frame& frame) const noexcept {
    return link == LinkType::kMixed ? static_cast<LinkType>(bytes[frame.offset - 1]) : link;
  }
};

}  // namespace tare::packets
