#include "workloads/fibers/idle_workers.h"

#include "runtime/base/clock.h"
#include "runtime/probes/probes.h"

namespace tare::fibers {

void IdleWorkers::Sleeper::sleep() const noexcept {
  // Relaxed: leave() takes the mutex that the waker held.
  while (woken.load(std::memory_order_relaxed) == 0 && monotonic_ns() < until_ns) {
    futex_wait(woken, 0, until_ns);
  }
}

IdleWorkers::IdleWorkers(const RunOptions& options, const Timers& timers)
    : workers_(options.workers), wake_(options.wake), timers_(timers) {
  sleepers_.reserve(workers_);
}

bool IdleWorkers::enter(Sleeper& sleeper) noexcept {
  const std::lock_guard lock(mutex_);
  sleeper.woken.store(0, std::memory_order_relaxed);
  sleepers_.push_back(&sleeper);
  idle_.fetch_add(1);
  stop_searching();
  const std::uint64_t earliest_ns = timers_.earliest_ns();
  sleeper.until_ns = kForever;
  if (earliest_ns < watched_ns_.load()) {
    timekeeper_ = &sleeper;
    sleeper.until_ns = earliest_ns;
    watched_ns_.store(earliest_ns);
  }
  // A worker comes here only after emptying the queues that it adds to. So when all are here, and
  // none can leave for the mutex, no fiber is runnable.
  return sleepers_.size() < workers_ || earliest_ns != kForever;
}

void IdleWorkers::leave(Sleeper& sleeper) noexcept {
  const std::lock_guard lock(mutex_);
  if (sleeper.woken.load(std::memory_order_relaxed) == 0) {
    std::erase(sleepers_, &sleeper);
    start_searching();
    idle_.fetch_sub(1);
  }
  if (timekeeper_ == &sleeper) {
    timekeeper_ = nullptr;
    watched_ns_.store(kForever);
  }
}

void IdleWorkers::wake() noexcept {
  // Counted first, or a herd that is quick to sleep again could keep this thread here.
  for (std::size_t left = wake_ == Wake::kAll ? idle_.load() : 1; left > 0; --left) {
    std::unique_lock lock(mutex_);
    if (!would_wake()) return;
    TARE_PROBE(rt__sleep__check__wake, sleepers_.back()->worker, 1);
    const Sleeper& sleeper = pop_sleeper();
    lock.unlock();
    futex_wake_one(sleeper.woken);
  }
}

void IdleWorkers::dismiss() noexcept {
  const std::lock_guard lock(mutex_);
  while (!sleepers_.empty()) futex_wake_one(pop_sleeper().woken);
}

// It counts as searching from now, so that work made while it wakes doesn't wake another.
IdleWorkers::Sleeper& IdleWorkers::pop_sleeper() noexcept {
  Sleeper& sleeper = *sleepers_.back();
  sleepers_.pop_back();
  start_searching();
  idle_.fetch_sub(1);
  sleeper.woken.store(1, std::memory_order_relaxed);
  return sleeper;
}

}  // namespace tare::fibers
