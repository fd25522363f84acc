#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tracers/compact/format.h"

namespace tare::compact {

// Turns a trace's ticks into UTC. Clock breaks cut the ticks into stretches. In each stretch, a
// straight line through its last anchor maps ticks to CLOCK_BOOTTIME, and the trace's newest anchor
// maps that to UTC. So a step of the wall clock moves all times alike and never reorders them.
class UtcClock {
 public:
  explicit UtcClock(const HeaderBlock& block);

  // False if a break is damaged, or if no later anchor is intact. In the second case a tick counts
  // as a nanosecond.
  bool calibrated() const noexcept { return calibrated_; }
  // Earlier ticks may be from before a break that has been overwritten.
  std::uint64_t known_since_ticks() const noexcept { return known_since_ticks_; }

  // When the dump was made, or 0.
  std::uint64_t dump_utc_ns() const noexcept { return dump_utc_ns_; }

  std::uint64_t utc_ns(std::uint64_t ticks) const noexcept {
    const Stretch* stretch = &stretches_.back();
    while (ticks < stretch->from_ticks) --stretch;
    return stretch->utc_ns(ticks);
  }

 private:
  static constexpr int kShift = 52;

  struct Stretch {
    std::uint64_t from_ticks = 0;
    std::uint64_t last_ticks = 0;  // The ticks of its last anchor.
    std::uint64_t last_utc_ns = 0;
    std::uint64_t span_ticks = 0;  // From its first anchor to its last; 0 if that is unknown.
    std::int64_t scale = std::int64_t{1} << kShift;  // Nanoseconds per tick, times 2^kShift.
    std::uint64_t end_utc_ns = ~std::uint64_t{0};    // When the next stretch starts.

    std::uint64_t utc_ns(std::uint64_t ticks) const noexcept {
      const __int128 since = static_cast<std::int64_t>(ticks - last_ticks);
      return std::min(last_utc_ns + static_cast<std::uint64_t>(since * scale >> kShift),
                      end_utc_ns);
    }
  };

  std::vector<ClockBreak> intact_breaks(const HeaderBlock& block);

  std::vector<Stretch> stretches_;  // The oldest first, from tick 0.
  std::uint64_t known_since_ticks_ = 0;
  std::uint64_t dump_utc_ns_ = 0;
  bool calibrated_ = true;
};

}  // namespace tare::compact
