#pragma once

#include <atomic>
#include <thread>

#include "runtime/mutators/spin.h"

namespace tare::fibers {

// Waits for another thread to finish a few instructions, and yields in case that one was preempted.
template <class Done>
[[gnu::noinline]] void wait_briefly(Done done) noexcept {
  while (!spin_until(done)) std::this_thread::yield();
}

// For short critical sections that contain no safepoint: a thread that waits here delays a pause.
class SpinLock {
 public:
  void lock() noexcept {
    if (try_lock()) [[likely]]
      return;
    wait_briefly([this] { return !held_.load(std::memory_order_relaxed) && try_lock(); });
  }
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  bool try_lock() noexcept { return !held_.exchange(true, std::memory_order_acquire); }

  std::atomic<bool> held_{false};
};

}  // namespace tare::fibers
