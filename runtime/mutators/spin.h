#pragma once

#include "runtime/base/cpu.h"

namespace tare {

// Spins for a few microseconds, which is cheaper than a futex's sleep and wake when the other
// thread is on a CPU. Returns whether `done()` became true.
template <class Done>
bool spin_until(Done&& done) noexcept {
  constexpr int kTurns = 256;
  for (int turn = 0; turn < kTurns; ++turn) {
    if (done()) return true;
    cpu_relax();
  }
  return false;
}

}  // namespace tare
