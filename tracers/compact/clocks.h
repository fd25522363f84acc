// Events are stamped with read_ticks(). Anchors relate ticks to UTC, and for the coarse clock a
// ticker thread keeps a recent value where it is cheap to read.
#pragma once

#include <cstdint>

#include "runtime/base/clock.h"
#include "tracers/compact/format.h"
#include "tracers/compact/shared_word.h"

namespace tare::compact {

#ifdef TARE_X86_64
inline constexpr bool kTicksAreTsc = true;
#else
inline constexpr bool kTicksAreTsc = false;
#endif

// read_ticks(), ordered after earlier loads, so that a task that has just come from another thread
// gets a later time than it had there.
[[gnu::always_inline]] inline std::uint64_t ordered_ticks() noexcept {
#ifdef TARE_X86_64
  __builtin_ia32_lfence();
#endif
  return read_ticks();
}

// A suspend may reset the counter that read_ticks() reads, but the ticks that a trace stores must
// never run backwards. So stored ticks are the counter plus an offset, which jumps forward at each
// reset. The fast paths store only differences, so they go on using the bare counter.
struct Moment {
  std::uint64_t ticks;
  std::uint64_t offset;
  std::uint64_t reset_ticks;  // Earlier ticks are from before the last reset; 0 if there was none.
};
Moment read_moment() noexcept;

inline constexpr std::uint64_t kNever = ~std::uint64_t{0};

inline constexpr std::uint64_t kCoarsePeriodNs = 4'000'000;

// While a module with a coarse clock lives, a thread stores a Moment's ticks here once a period.
struct alignas(kCacheLineBytes) CoarseClock {
  std::uint64_t ticks = 0;
};
extern CoarseClock coarse_clock;

// The ticker is reference-counted. Call these under process_mutex(). retain_ticker returns an error
// number, or 0.
int retain_ticker() noexcept;
void release_ticker() noexcept;
void restart_ticker_after_fork() noexcept;

// A time in the form of a page's last_ticks: the bare counter or, with a coarse clock, stored
// ticks.
struct LaneTime {
  std::uint64_t ticks;
  std::uint64_t offset = 0;  // Add it to `ticks` to get stored ticks.
  // The page was opened before a reset of the counter, so it can take no more events.
  bool needs_new_page = false;
};

// Refreshes a header's anchors, at intervals that double up to about a second. So no event lies
// much further past the last anchor than the last lies past the first, which keeps the error of
// extrapolation small.
//
// If ticks have not kept step with time between two anchors, it records a ClockBreak. No lane has
// events during a suspend, so a lane's first event after a silence checks for a break.
class AnchorKeeper {
 public:
  // The process's first anchor. The first call sleeps for a millisecond, to give a first rate.
  static Anchor first_anchor();

  // The rate of the ticks over that millisecond.
  static double first_ticks_per_ns();

  AnchorKeeper(HeaderBlock& block, bool coarse);
  void restart_after_fork() noexcept;

  // The time for an event that follows one at `last` in the page, and never earlier than `last`.
  // The offset is filled in only after a silence, since otherwise only a difference is stored.
  [[gnu::always_inline]] LaneTime time_after(const Page& page, std::uint64_t last) noexcept {
    const std::uint64_t ticks = ordered_ticks();
    if (ticks - last < kSilenceTicks) [[likely]]
      return {ticks};
    return whole_time_after(&page, last);
  }
  // Like time_after, but always fills in the offset. A null `page` asks for the time at which to
  // open a new page.
  LaneTime whole_time_after(const Page* page, std::uint64_t last) noexcept;

  void refresh_if_due(std::uint64_t lane_ticks) noexcept {
    if (lane_ticks >= load_relaxed(due_ticks_)) [[unlikely]]
      refresh(lane_ticks + lane_offset(read_moment().offset));
  }

  // An anchor, with the two values that show whether the machine has been suspended since.
  struct Reading {
    Anchor anchor;
    std::uint64_t suspended_ns;
    std::uint64_t offset;
  };

 private:
  // Some milliseconds, which is less than the kernel takes to suspend and resume.
  static constexpr std::uint64_t kSilenceTicks = 1 << 24;

  std::uint64_t lane_offset(std::uint64_t offset) const noexcept { return coarse_ ? 0 : offset; }
  // Takes a new anchor. If that reveals a break, the event at `event_ticks` is placed after the
  // break.
  void refresh(std::uint64_t event_ticks) noexcept;
  double ns_per_tick() const noexcept;
  bool follows_last(const Reading& now) const noexcept;
  void add_break(const Anchor& after, std::uint64_t event_ticks) noexcept;

  HeaderBlock& block_;
  const bool coarse_;
  // All ones while a thread refreshes, which acts as the lock on the fields below.
  std::uint64_t due_ticks_ = 0;
  Reading last_;  // Any thread may load its suspended_ns and offset without that lock.
  Anchor first_since_break_;
  // The longest span between two anchors with no break in it.
  std::uint64_t span_ticks_;
  std::uint64_t span_ns_;
  std::uint32_t breaks_ = 0;
  std::uint32_t next_slot_ = 0;
};

}  // namespace tare::compact
