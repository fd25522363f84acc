#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <functional>
#include <vector>

#include "runtime/base/futex.h"

namespace tare::gc {

// The collector's own threads, which all run one function until stopping() is true. They only speed
// things up or give memory back: mutators can finish any cycle without them.
class HelperThreads {
 public:
  // A helper may touch the heap, its tables and their locks only while it holds a Working or a
  // Coordinator. It must not wait for a Coordinator while it holds a Working.
  class Working {
   public:
    explicit Working(HelperThreads& threads) noexcept;
    ~Working();
    Working(const Working&) = delete;
    Working& operator=(const Working&) = delete;

   private:
    std::atomic<std::uint32_t>& gate_;
  };

  HelperThreads() = default;
  HelperThreads(const HelperThreads&) = delete;
  HelperThreads& operator=(const HelperThreads&) = delete;

  // Throws std::system_error if the system refuses a thread. Call stop even so.
  void start(unsigned count, std::function<void()> run);
  void stop() noexcept;
  unsigned count() const noexcept { return count_; }

  // Wakes every thread in await_call, and releases the caller's writes to whoever then reads
  // calls().
  void call() noexcept;
  // The CPU on which a thread last ran call or note_callers_cpu, or -1.
  int callers_cpu() const noexcept { return callers_cpu_.load(std::memory_order_relaxed); }
  void note_callers_cpu() noexcept {
    callers_cpu_.store(sched_getcpu(), std::memory_order_relaxed);
  }

  // For the helpers themselves. await_call sleeps while calls() equals `seen`, and may return
  // early.
  std::uint32_t calls() const noexcept { return calls_.load(std::memory_order_acquire); }
  void await_call(std::uint32_t seen, std::uint64_t deadline_ns = kForever) const noexcept {
    futex_wait(calls_, seen, deadline_ns);
  }
  bool stopping() const noexcept { return stopping_.load(std::memory_order_relaxed) != 0; }
  // Sleeps for the duration. Returns false if it is time to stop.
  bool rest(std::uint64_t duration_ns) const noexcept;

  // For a fork. hold returns once no thread is Working, and lets none begin until release. The
  // child calls forget in place of release, and later restart, which starts as many threads as the
  // system allows.
  void hold() noexcept;
  void release() noexcept;
  void forget() noexcept;
  void restart() noexcept { start_missing(); }

 private:
  static constexpr std::uint32_t kHeld = 1;
  static constexpr std::uint32_t kOneWorking = 2;

  // Returns 0 or an error number.
  int start_missing() noexcept;

  unsigned count_ = 0;
  std::function<void()> run_;
  std::vector<pthread_t> threads_;  // Not std::thread, which a forked child could not drop.
  std::atomic<std::uint32_t> calls_{0};
  std::atomic<int> callers_cpu_{-1};
  std::atomic<std::uint32_t> stopping_{0};
  std::atomic<std::uint32_t> gate_{0};  // kOneWorking for each Working, plus kHeld.
};

}  // namespace tare::gc
