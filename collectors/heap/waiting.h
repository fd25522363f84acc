#pragma once

#include <pthread.h>

#include <mutex>

#include "runtime/base/clock.h"
#include "runtime/base/futex.h"
#include "runtime/mutators/spin.h"

namespace tare::gc {

// For critical sections far shorter than a futex's sleep and wake.
class BriefMutex {
 public:
  void lock() noexcept {
    if (!spin_until([&] { return mutex_.try_lock(); })) mutex_.lock();
  }
  void unlock() noexcept { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

// Waits for another thread to finish microseconds of work. If spinning isn't enough, that thread
// has lost its CPU, and this one polls between short sleeps. So the other never has to wake it.
template <class Done>
void await_briefly(Done&& done) noexcept {
  constexpr std::uint64_t kNapNs = 50'000;
  if (spin_until(done)) return;
  const std::atomic<std::uint32_t> never{0};
  while (!done()) futex_wait(never, 0, monotonic_ns() + kNapNs);
}

// Names the calling thread, and gives it SCHED_BATCH so that it doesn't preempt a mutator on
// waking.
inline void become_background_thread(const char* name) noexcept {
  const sched_param no_priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
  pthread_setname_np(pthread_self(), name);
}

}  // namespace tare::gc
