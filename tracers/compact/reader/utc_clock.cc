#include "tracers/compact/reader/utc_clock.h"

#include <cmath>

namespace tare::compact {
namespace {

// A shorter stretch gives too rough a rate, and uses the longest stretch's rate instead.
constexpr std::uint64_t kLeastSpanTicks = 1ULL << 30;
constexpr float kMostNsPerTick = 1024;  // The largest rate whose scale fits 63 bits.

Anchor newest_anchor(const FileHeader& header) {
  Anchor newest = header.first_anchor;
  for (const Anchor& anchor : header.later_anchors) {
    if (anchor.checksum == checksum(anchor) && anchor.ticks > newest.ticks) newest = anchor;
  }
  return newest;
}

}  // namespace

// The oldest first.
std::vector<ClockBreak> UtcClock::intact_breaks(const HeaderBlock& block) {
  std::vector<ClockBreak> breaks;
  for (const ClockBreak& stored : block.breaks) {
    if (stored.checksum == checksum(stored)) {
      breaks.push_back(stored);
    } else if (stored.number != 0 && stored.ticks != 0) {
      calibrated_ = false;
    }
  }
  std::ranges::sort(breaks, {}, &ClockBreak::number);
  if (!breaks.empty() && breaks.front().number > 1) known_since_ticks_ = breaks.front().ticks;
  return breaks;
}

UtcClock::UtcClock(const HeaderBlock& block) {
  const bool ticks_are_ns = block.header.ticks_are_tsc == 0;
  const Anchor newest = newest_anchor(block.header);
  const std::vector<ClockBreak> breaks = intact_breaks(block);
  if (block.dump_boot_ns > newest.boot_ns)
    dump_utc_ns_ = newest.utc_ns + (block.dump_boot_ns - newest.boot_ns);

  Anchor first = block.header.first_anchor;
  std::uint64_t from_ticks = 0;
  const auto end_stretch = [&](std::uint64_t last_ticks, std::uint64_t last_boot_ns) {
    Stretch stretch{from_ticks, last_ticks, newest.utc_ns - (newest.boot_ns - last_boot_ns)};
    const bool knows_first = from_ticks != 0 || known_since_ticks_ == 0;
    if (!ticks_are_ns && knows_first && last_ticks > first.ticks) {
      const __int128 span_ns = last_boot_ns - first.boot_ns;
      stretch.span_ticks = last_ticks - first.ticks;
      stretch.scale = static_cast<std::int64_t>((span_ns << kShift) / stretch.span_ticks);
    }
    stretches_.push_back(stretch);
  };
  for (const ClockBreak& next : breaks) {
    end_stretch(next.before_ticks, next.before_boot_ns);
    first = {.ticks = next.after_ticks, .boot_ns = next.after_boot_ns};
    from_ticks = next.ticks;
  }
  // A break is written before the anchor that follows it.
  const Anchor last = newest.ticks > first.ticks ? newest : first;
  end_stretch(last.ticks, last.boot_ns);

  const Stretch longest = *std::ranges::max_element(stretches_, {}, &Stretch::span_ticks);
  std::int64_t best_scale = longest.scale;
  // The writer's rate also covers the stretches whose breaks have been overwritten.
  const float known_rate = breaks.empty() ? 0 : breaks.back().ns_per_tick;
  if (!ticks_are_ns && longest.span_ticks < kLeastSpanTicks && known_since_ticks_ != 0 &&
      known_rate > 0 && known_rate < kMostNsPerTick) {
    best_scale = static_cast<std::int64_t>(std::ldexp(known_rate, kShift));
  } else if (!ticks_are_ns && longest.span_ticks == 0) {
    calibrated_ = false;
  }
  for (std::size_t at = stretches_.size(); at-- > 0;) {
    Stretch& stretch = stretches_[at];
    if (stretch.span_ticks < kLeastSpanTicks) stretch.scale = best_scale;
    if (at > 0) stretches_[at - 1].end_utc_ns = stretch.utc_ns(stretch.from_ticks);
  }
}

}  // namespace tare::compact
