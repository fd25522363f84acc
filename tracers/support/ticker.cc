#include "tracers/support/ticker.h"

#include "runtime/base/clock.h"
#include "runtime/base/futex.h"

namespace tare {

Ticker::Ticker() {
  word_.ticks = read_ticks();
  thread_ = std::thread([this] {
    while (stop_.load() == 0) {
      word_.ticks.store(read_ticks(), std::memory_order_relaxed);
      futex_wait(stop_, 0, monotonic_ns() + kPeriodNs);
    }
  });
}

Ticker::~Ticker() {
  stop_ = 1;
  futex_wake_one(stop_);
  thread_.join();
}

}  // namespace tare
