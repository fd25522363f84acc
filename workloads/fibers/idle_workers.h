// Which workers are asleep, and when to wake one.
//
// A worker is running fibers, searching for one, or idle. New work wakes one idle worker, or none
// if a worker is searching already. A searcher that finds work wakes the next if more is left.
//
// No work is overlooked. A worker that makes work queues it and then reads the counts here; a
// searcher changes the counts and then looks at the queues again. All four steps are sequentially
// consistent, so at least one of the two workers sees the other.
//
// One idle worker, the timekeeper, sleeps only until the earliest timer. While fibers are parked on
// descriptors, one idle worker sleeps in the poller instead of on its futex. These two are the last
// to be woken.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "workloads/fibers/fiber_core.h"
#include "workloads/fibers/poller.h"
#include "workloads/fibers/timers.h"

namespace tare::fibers {

class alignas(kCacheLineBytes) IdleWorkers {
 public:
  // The state of one worker's sleep.
  struct Sleeper {
    const std::size_t worker;
    std::atomic<std::uint32_t> woken{0};
    std::uint64_t until_ns = kForever;
    bool polls = false;
  };

  IdleWorkers(const RunOptions& options, const Timers& timers, Poller& poller);

  void start_searching() noexcept { searching_.fetch_add(1); }
  void stop_searching() noexcept { searching_.fetch_sub(1); }

  // Makes a searching worker idle. Returns false on deadlock: every worker is now idle, with no
  // timer or descriptor to wake it.
  [[nodiscard]] bool enter(Sleeper& sleeper) noexcept;
  // Sleeps until the worker is woken, its time is up, or the poller has put something in `events`.
  void sleep(const Sleeper& sleeper, Poller::Events& events) noexcept;
  // Makes the worker a searcher again, whether or not it was woken.
  void leave(Sleeper& sleeper) noexcept;

  bool would_wake() const noexcept {
    return idle_.load() != 0 && (searching_.load() == 0 || wake_ == Wake::kAll);
  }
  bool timer_unwatched() const noexcept { return timers_.earliest_ns() < watched_ns_.load(); }
  bool poller_unwatched() const noexcept { return poller_.has_waiters() && !polling_.load(); }
  // Wakes one worker for new work, or all of them under Wake::kAll.
  void wake() noexcept;
  // Wakes all, because the run is over. No probe fires.
  void dismiss() noexcept;

 private:
  void wake_last(std::unique_lock<std::mutex> lock) noexcept;

  std::atomic<std::size_t> idle_{0};  // The size of sleepers_.
  std::atomic<std::size_t> searching_{0};
  std::atomic<std::uint64_t> watched_ns_{kForever};  // When the timekeeper will wake.
  std::atomic<bool> polling_{false};                 // Whether a sleeper polls.
  const std::size_t workers_;
  const Wake wake_;
  const Timers& timers_;
  Poller& poller_;

  // Guards the two below, and writes to idle_, watched_ns_, polling_ and the sleepers.
  std::mutex mutex_;
  std::vector<Sleeper*> sleepers_;
  const Sleeper* timekeeper_ = nullptr;
};

}  // namespace tare::fibers
