// The coarse clock of the peer tracers. It works like compact-coarse's, with the same period.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "runtime/base/cpu.h"

namespace tare {

// While a Ticker lives, its thread stores read_ticks() in a shared word once a period. A process
// may have only one at a time.
class Ticker {
 public:
  static constexpr std::uint64_t kPeriodNs = 4'000'000;

  Ticker();
  ~Ticker();

  static std::uint64_t ticks() noexcept { return word_.ticks.load(std::memory_order_relaxed); }

 private:
  struct alignas(kCacheLineBytes) Word {
    std::atomic<std::uint64_t> ticks;
  };
  static inline constinit Word word_{};
  static inline constinit Ticker* living_ = nullptr;

  std::thread start();

  std::atomic<std::uint32_t> stop_{0};
  std::thread thread_;
};

}  // namespace tare
