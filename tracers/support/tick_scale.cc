#include "tracers/support/tick_scale.h"

#include <chrono>
#include <thread>

#include "runtime/base/clock.h"

namespace tare {

// Reads the clocks several times and keeps the quickest reading, as any one may be preempted.
TickScale::Instant TickScale::now() {
  Instant best{};
  std::uint64_t least_ticks = UINT64_MAX;
  for (int attempt = 0; attempt < 8; ++attempt) {
    const Instant instant{read_ticks_in_order(), monotonic_ns(), utc_ns()};
    const std::uint64_t ticks = read_ticks_in_order() - instant.ticks;
    if (ticks >= least_ticks) continue;
    least_ticks = ticks;
    best = instant;
  }
  return best;
}

std::uint64_t TickScale::to_utc_ns(std::uint64_t ticks) {
  if (ns_per_tick_ == 0) {
    constexpr std::chrono::milliseconds kShortestBaseline{5};
    std::this_thread::sleep_for(kShortestBaseline -
                                std::chrono::nanoseconds(monotonic_ns() - origin_.monotonic_ns));
    const Instant end = now();
    ns_per_tick_ = static_cast<double>(end.monotonic_ns - origin_.monotonic_ns) /
                   static_cast<double>(end.ticks - origin_.ticks);
  }
  const auto elapsed = static_cast<double>(static_cast<std::int64_t>(ticks - origin_.ticks));
  return origin_.utc_ns + static_cast<std::int64_t>(elapsed * ns_per_tick_);
}

}  // namespace tare
