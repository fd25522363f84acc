// What the workers of one run share, and how the run starts and ends.
//
// A run ends when the last fiber returns or any fiber throws. Either way the scheduler is then
// stopping: each worker leaves at its next switch, and the queues are never read again. Once the
// first worker is alone, it resumes every fiber that is left, wherever that fiber was waiting. Each
// fiber takes itself off its channels and timer and throws Cancelled, so its destructors run.
#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "workloads/fibers/stack_pool.h"
#include "workloads/fibers/worker.h"

namespace tare::fibers {

class Scheduler {
 public:
  explicit Scheduler(const RunOptions& options);

  // See run_workers.
  void run(FunctionRef<void(WorkerLoop)> attach, const FiberRecipe& first);

  // Makes a fiber, which the caller must queue.
  FiberCore& make_fiber(const FiberRecipe& recipe, TaskId parent);
  void retire(FiberCore& finished) noexcept;

  // Stops the run. run() then throws the first error that was given here.
  void fail(std::exception_ptr error) noexcept;
  void fail_with_deadlock() noexcept;
  bool stopping() const noexcept { return stopping_.load(); }

  void report_idle() const {
    if (on_idle_) (*on_idle_)();
  }
  bool work_while_idle(void* attachment) const noexcept { return work_while_idle_(attachment); }

  // Whether any queue holds a fiber.
  bool has_work() const noexcept;

  const std::vector<std::unique_ptr<Worker>>& workers() const noexcept { return workers_; }
  SharedQueue& shared_queue() noexcept { return shared_queue_; }
  Timers& timers() noexcept { return timers_; }
  Poller& poller() noexcept { return *poller_; }
  const std::shared_ptr<Poller>& shared_poller() noexcept { return poller_; }
  IdleWorkers& idle_workers() noexcept { return idle_workers_; }

 private:
  void lead(FunctionRef<void(WorkerLoop)> attach, const FiberRecipe& first, MutatorThread& thread,
            void* attachment);
  void stop() noexcept;

  SharedQueue shared_queue_;
  Timers timers_;
  const std::shared_ptr<Poller> poller_ = std::make_shared<Poller>();  // Descriptors share it.
  IdleWorkers idle_workers_;
  std::atomic<bool> stopping_{false};
  const std::optional<FunctionRef<void()>> on_idle_;
  const decltype(RunOptions::work_while_idle) work_while_idle_;
  std::vector<std::unique_ptr<Worker>> workers_;

  alignas(kCacheLineBytes) std::atomic<std::size_t> fibers_{0};  // Made and not yet retired.
  StackPool first_stack_;
  StackPool stacks_;
  std::mutex error_mutex_;
  std::exception_ptr error_;
};

}  // namespace tare::fibers
