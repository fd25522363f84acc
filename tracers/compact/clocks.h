// Events carry ticks of read_ticks(). Anchors tie those to UTC; a ticker makes them cheap to read.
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

// The ticks, read no earlier than the loads before: so a task that has just come from another
// thread gets a later time than it had there.
[[gnu::always_inline]] inline std::uint64_t ordered_ticks() noexcept {
#ifdef TARE_X86_64
  __builtin_ia32_lfence();
#endif
  return read_ticks();
}

inline constexpr std::uint64_t kCoarsePeriodNs = 4'000'000;

// While a module with a coarse clock lives, a thread stores read_ticks() here once a period.
struct alignas(kCacheLineBytes) CoarseClock {
  std::uint64_t ticks = 0;
};
extern CoarseClock coarse_clock;

// Counted, and called under process_mutex(). The first returns an error number, or 0.
int retain_ticker() noexcept;
void release_ticker() noexcept;
void restart_ticker_after_fork() noexcept;

// Keeps a header's anchors fresh, at intervals that double up to about a second. So no event is
// much further past the last anchor than that is from the first, and the error stays small.
class AnchorKeeper {
 public:
  // The process's first anchor. The first call sleeps for a millisecond, to give a first rate.
  static Anchor first_anchor();

  void start(FileHeader& header) noexcept;

  void refresh_if_due(FileHeader& header, std::uint64_t ticks) noexcept {
    if (ticks >= load_relaxed(due_ticks_)) [[unlikely]]
      refresh(header);
  }

 private:
  void refresh(FileHeader& header) noexcept;

  std::uint64_t due_ticks_ = 0;  // All ones while a thread refreshes, which guards next_slot_.
  std::uint32_t next_slot_ = 0;
};

}  // namespace tare::compact
