// Sees every thread of the process begin and end, whichever library starts it: a program that links
// this has its own pthread_create, which wraps the C library's.
//
// A new thread is the tracer's if its parent is, and otherwise the collector's until it declares
// itself a mutator.
#pragma once

#include <sys/types.h>

#include "runtime/base/thread_role.h"

namespace tare::counters {

// Calls come one at a time.
class ThreadWatcher {
 public:
  // On the new thread, before its own code; or from watch_threads(), for one that is already there.
  // `role` lasts until thread_ends().
  virtual void thread_begins(pid_t thread, const std::atomic<ThreadRole>& role) = 0;
  // On that thread, after its own code.
  virtual void thread_ends(pid_t thread) = 0;

 protected:
  ~ThreadWatcher() = default;
};

// Sets the one watcher. After watch_threads(nullptr), no call is in progress and none will come.
void watch_threads(ThreadWatcher* watcher);

// While one lasts, the threads that this thread starts are the tracer's.
class ActingForTracer {
 public:
  ActingForTracer() = default;
  ActingForTracer(const ActingForTracer&) = delete;
  ActingForTracer& operator=(const ActingForTracer&) = delete;
  ~ActingForTracer() { this_thread_role.store(earlier_, std::memory_order_relaxed); }

 private:
  ThreadRole earlier_ = this_thread_role.exchange(ThreadRole::kTracer, std::memory_order_relaxed);
};

}  // namespace tare::counters
