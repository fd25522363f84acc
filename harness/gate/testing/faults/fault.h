// The regressions that the gate's default suite must catch. TARE_FAULT names one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "runtime/base/clock.h"

namespace tare::faults {

inline bool has_fault(std::string_view name) {
  const char* chosen = std::getenv("TARE_FAULT");
  return chosen != nullptr && chosen == name;
}

// Makes the code that calls step() take 15% longer, in spins too short to count as stalls.
class Slowdown {
 public:
  explicit Slowdown(bool is_on) : steps_left_(is_on ? kSteps : ~std::uint64_t{0}) {}

  [[gnu::always_inline]] void step() noexcept {
    if (--steps_left_ == 0) [[unlikely]] {
      spin();
    }
  }

 private:
  static constexpr std::uint64_t kSteps = 512;
  static constexpr std::uint64_t kPercent = 15;
  static constexpr std::uint64_t kLongestWorkNs = 100'000;  // Any longer was mostly a wait.

  [[gnu::noinline]] void spin() noexcept {
    const std::uint64_t start_ns = monotonic_ns();
    const std::uint64_t work_ns = std::min(start_ns - resumed_ns_, kLongestWorkNs);
    do {
      resumed_ns_ = monotonic_ns();
    } while (resumed_ns_ - start_ns < work_ns * kPercent / 100);
    steps_left_ = kSteps;
  }

  std::uint64_t steps_left_;
  std::uint64_t resumed_ns_ = 0;
};

}  // namespace tare::faults
