// Turns the values of read_ticks into UTC, for tracers that store them raw.
#pragma once

#include <cstdint>

namespace tare {

class TickScale {
 public:
  // The first call measures the rate of the ticks since construction, and later calls keep it, so
  // that a trace reads the same each time.
  std::uint64_t to_utc_ns(std::uint64_t ticks);

 private:
  struct Instant {
    std::uint64_t ticks;
    std::uint64_t monotonic_ns;
    std::uint64_t utc_ns;
  };
  static Instant now();

  Instant origin_ = now();
  double ns_per_tick_ = 0;
};

}  // namespace tare
