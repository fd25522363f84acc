// Threads that run jobs on command, so that a check chooses the interleaving.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <optional>
#include <thread>

#include "harness/conformance/tracers/any_tracer.h"

namespace tare::conformance::tracers {

// Only one thread at a time may give it jobs. A job's closure must live until the job is done.
class ScriptedThread {
 public:
  using Job = FunctionRef<void()>;

  explicit ScriptedThread(std::uint32_t cpu);
  ScriptedThread(std::uint32_t cpu, AnyTracer& tracer, TaskId task);
  ScriptedThread(const ScriptedThread&) = delete;
  // The thread destroys its writer, and ends.
  ~ScriptedThread();

  // Only its jobs may call these two.
  void attach(AnyTracer& tracer, TaskId task);
  AnyWriter& writer() { return *writer_; }

  void start(Job job) noexcept;
  void wait() noexcept;
  void run(Job job) noexcept;

  // For a caller that has been stopped in the middle of an event, perhaps holding a lock. Starts
  // the job unless the previous one is still going, and waits until the job is done, sleeps or only
  // spins. So the job gets as far as the tracer lets it, however busy the machine is. A signal
  // handler may call it.
  void run_until_blocked(Job job) noexcept;

 private:
  void serve(std::uint32_t cpu);
  bool is_done() const noexcept { return finished_ == ordered_; }

  std::unique_ptr<AnyWriter> writer_;
  std::optional<Job> job_;  // Empty to end the thread.
  // Counts of jobs.
  std::atomic<std::uint32_t> ordered_ = 0;
  std::atomic<std::uint32_t> begun_ = 0;
  std::atomic<std::uint32_t> finished_ = 0;
  std::atomic<pid_t> thread_id_ = 0;
  std::thread thread_;
};

// While one lives, for up to a second, the process's other threads are suspended, except any that
// blocks SIGUSR1. This makes a tracer's background thread as late as it could be by chance.
class OtherThreadsHeld {
 public:
  OtherThreadsHeld();
  OtherThreadsHeld(const OtherThreadsHeld&) = delete;
  ~OtherThreadsHeld();
};

}  // namespace tare::conformance::tracers
