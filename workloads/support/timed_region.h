#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "runtime/base/clock.h"
#include "runtime/base/function_ref.h"
#include "tare/workload.h"
#include "workloads/support/threads.h"

namespace tare {

// Times a team of threads from when the last has warmed up until the last has finished, so that
// starting threads, attaching them and verifying their output all lie outside the timing.
class TimedRegion {
 public:
  TimedRegion(Trial& trial, std::size_t workers) : trial_(trial), workers_(workers) {}

  // Runs body(index, task) on each worker, which calls enter and then leave. If one throws, the
  // others finish without waiting for it.
  template <Tracer T, Collector C, class Body>
  void run(const Plugins<T, C>& plugins, Heap<C>& caller, Body body) {
    run_on_threads(plugins, caller, workers_, [&](std::size_t index, Task<T, C>& task) {
      try {
        body(index, task);
      } catch (...) {
        abandon();
        throw;
      }
    });
  }

  void enter(MutatorThread& thread) {
    const BlockingRegion waiting(thread);
    std::unique_lock lock(mutex_);
    meet(lock, entered_, [&] {
      trial_.start_timing();
      start_ns_ = monotonic_ns();
    });
  }

  // Ends this worker's timed work, and adds its counts to the totals.
  void leave(MutatorThread& thread, std::uint64_t operations, std::uint64_t events) {
    const BlockingRegion waiting(thread);
    std::unique_lock lock(mutex_);
    operations_ += operations;
    events_ += events;
    meet(lock, left_, [&] {
      elapsed_ns_ = monotonic_ns() - start_ns_;
      trial_.stop_timing(operations_, events_);
    });
  }

  // Valid once run has returned.
  std::uint64_t elapsed_ns() const noexcept { return elapsed_ns_; }

 private:
  void meet(std::unique_lock<std::mutex>& lock, std::size_t& arrived, FunctionRef<void()> as_last) {
    if (++arrived == workers_) {
      as_last();
      changed_.notify_all();
    }
    changed_.wait(lock, [&] { return arrived == workers_ || abandoned_; });
  }

  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

  Trial& trial_;
  const std::size_t workers_;
  std::mutex mutex_;  // Guards everything below.
  std::condition_variable changed_;
  std::size_t entered_ = 0;
  std::size_t left_ = 0;
  bool abandoned_ = false;
  std::uint64_t operations_ = 0;
  std::uint64_t events_ = 0;
  std::uint64_t start_ns_ = 0;
  std::uint64_t elapsed_ns_ = 0;
};

}  // namespace tare
