#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "runtime/base/random.h"
#include "workloads/fibers/idle_workers.h"
#include "workloads/fibers/run_queue.h"

namespace tare::fibers {

class Scheduler;

// One thread that runs fibers. Every switch passes through the worker's own stack, where it has no
// task and takes a safepoint. Only that thread calls the members, except for has_work.
class Worker {
 public:
  Worker(Scheduler& scheduler, std::size_t index) noexcept;

  // Runs fibers until the scheduler is stopping.
  void work(MutatorThread& thread, void* attachment) noexcept;
  // Runs `fiber` until it parks, yields or finishes. work() must have been called.
  void resume(FiberCore& fiber) noexcept;
  void run_next(FiberCore& fiber) noexcept;

  bool has_work() const noexcept { return !queue_.empty(); }
  Scheduler& scheduler() const noexcept { return scheduler_; }
  std::size_t index() const noexcept { return index_; }
  MutatorThread& thread() const noexcept { return *thread_; }
  Random& random() noexcept { return random_; }

 private:
  FiberCore* take_nearby() noexcept;
  FiberCore* take_shared(std::size_t most) noexcept;
  FiberCore* search() noexcept;
  FiberCore* steal_from(Worker& victim) noexcept;
  FiberCore* keep_rest(std::span<FiberCore* const> fibers) noexcept;
  void queue_due_timers() noexcept;
  bool timer_imminent() const noexcept;
  void poll_if_overdue() noexcept;
  void poll() noexcept;
  void queue_ready(const Poller::Events& events) noexcept;
  void enqueue(FiberCore& fiber) noexcept;
  void sleep() noexcept;

  RunQueue queue_;
  Scheduler& scheduler_;
  const std::size_t index_;
  MutatorThread* thread_ = nullptr;
  void* attachment_ = nullptr;
  // Other workers read it, to steal the run-next fiber only if this worker has stopped switching.
  std::atomic<std::uint32_t> switches_{0};
  std::uint32_t queue_turns_ = 0;  // Switches that did not use the run-next slot.
  std::uint32_t run_next_streak_ = 0;
  TaskId last_task_ = kNoTask;
  std::uint64_t polled_ns_ = 0;
  Random random_;
  Context context_;
  IdleWorkers::Sleeper sleeper_;
};

// Starts every operation that a fiber could repeat without ever parking, such as a send on a
// buffered channel, so that such a loop delays neither a pause nor a cancellation.
[[gnu::always_inline]] inline void safepoint_or_cancel(FiberCore& self) {
  self.worker().thread().safepoint();
  self.throw_if_cancelled();
}

}  // namespace tare::fibers
