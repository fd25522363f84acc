#include "workloads/fibers/idle_workers.h"

#include "runtime/base/clock.h"
#include "runtime/probes/probes.h"

namespace tare::fibers {

IdleWorkers::IdleWorkers(const RunOptions& options, const Timers& timers, Poller& poller)
    : workers_(options.workers), wake_(options.wake), timers_(timers), poller_(poller) {
  sleepers_.reserve(workers_);
}

bool IdleWorkers::enter(Sleeper& sleeper) noexcept {
  const std::lock_guard lock(mutex_);
  sleeper.woken.store(0, std::memory_order_relaxed);
  idle_.fetch_add(1);
  stop_searching();
  const std::uint64_t earliest_ns = timers_.earliest_ns();
  sleeper.until_ns = kForever;
  if (earliest_ns < watched_ns_.load()) {
    timekeeper_ = &sleeper;
    sleeper.until_ns = earliest_ns;
    watched_ns_.store(earliest_ns);
  }
  sleeper.polls = poller_unwatched();
  if (sleeper.polls) polling_.store(true);
  const bool watches = sleeper.polls || timekeeper_ == &sleeper;
  sleepers_.insert(watches ? sleepers_.begin() : sleepers_.end(), &sleeper);
  // A worker comes here only after emptying the queues that it adds to. So when all workers are
  // here, and the mutex keeps them from leaving, no fiber is runnable.
  return sleepers_.size() < workers_ || earliest_ns != kForever || poller_.has_waiters();
}

void IdleWorkers::sleep(const Sleeper& sleeper, Poller::Events& events) noexcept {
  // Relaxed: leave() takes the mutex that the waker held.
  while (sleeper.woken.load(std::memory_order_relaxed) == 0 && events.count == 0 &&
         monotonic_ns() < sleeper.until_ns) {
    if (sleeper.polls) {
      poller_.block(events, sleeper.until_ns);
    } else {
      futex_wait(sleeper.woken, 0, sleeper.until_ns);
    }
  }
}

void IdleWorkers::leave(Sleeper& sleeper) noexcept {
  const std::lock_guard lock(mutex_);
  if (sleeper.woken.load(std::memory_order_relaxed) == 0) {
    std::erase(sleepers_, &sleeper);
    start_searching();
    idle_.fetch_sub(1);
  }
  if (sleeper.polls) polling_.store(false);
  if (timekeeper_ == &sleeper) {
    timekeeper_ = nullptr;
    watched_ns_.store(kForever);
  }
}

void IdleWorkers::wake() noexcept {
  // The number to wake is fixed first, or workers that quickly sleep again could keep this loop
  // going.
  for (std::size_t left = wake_ == Wake::kAll ? idle_.load() : 1; left > 0; --left) {
    std::unique_lock lock(mutex_);
    if (!would_wake()) return;
    TARE_PROBE(rt__sleep__check__wake, sleepers_.back()->worker, 1);
    wake_last(std::move(lock));
  }
}

void IdleWorkers::dismiss() noexcept {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (sleepers_.empty()) return;
    wake_last(std::move(lock));
  }
}

// The woken worker counts as searching at once, so that work made while it wakes doesn't wake
// another.
void IdleWorkers::wake_last(std::unique_lock<std::mutex> lock) noexcept {
  Sleeper& sleeper = *sleepers_.back();
  sleepers_.pop_back();
  start_searching();
  idle_.fetch_sub(1);
  sleeper.woken.store(1, std::memory_order_relaxed);
  const bool polls = sleeper.polls;
  lock.unlock();
  if (polls) {
    poller_.interrupt();
  } else {
    futex_wake_one(sleeper.woken);
  }
}

}  // namespace tare::fibers
