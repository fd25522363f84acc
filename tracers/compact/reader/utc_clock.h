#pragma once

#include <cstdint>

#include "tracers/compact/format.h"

namespace tare::compact {

// Turns a trace's ticks into UTC, along a line through its newest anchor. The slope comes from
// CLOCK_MONOTONIC, so a step of the wall clock moves all times alike and never reorders them.
class UtcClock {
 public:
  explicit UtcClock(const FileHeader& header) noexcept : newest_(header.first_anchor) {
    for (const Anchor& anchor : header.later_anchors) {
      if (anchor.checksum == checksum(anchor) && anchor.ticks > newest_.ticks) newest_ = anchor;
    }
    const Anchor& first = header.first_anchor;
    calibrated_ = header.ticks_are_tsc == 0 || newest_.ticks > first.ticks;
    if (header.ticks_are_tsc != 0 && calibrated_) {
      const Wide elapsed_ns = newest_.monotonic_ns - first.monotonic_ns;
      scale_ = static_cast<std::int64_t>((elapsed_ns << kShift) / (newest_.ticks - first.ticks));
    }
  }

  // False if no later anchor is intact, and so a tick is taken for a nanosecond.
  bool calibrated() const noexcept { return calibrated_; }

  std::uint64_t utc_ns(std::uint64_t ticks) const noexcept {
    const Wide since = static_cast<std::int64_t>(ticks - newest_.ticks);
    return newest_.utc_ns + static_cast<std::uint64_t>(since * scale_ >> kShift);
  }

 private:
  using Wide = __int128;
  static constexpr int kShift = 52;

  Anchor newest_;
  std::int64_t scale_ = std::int64_t{1} << kShift;  // Nanoseconds per tick.
  bool calibrated_;
};

}  // namespace tare::compact
