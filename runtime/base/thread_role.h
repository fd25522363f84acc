// Whose work a thread does. The counters are split by it.
#pragma once

#include <atomic>
#include <cstdint>

namespace tare {

enum class ThreadRole : std::uint8_t { kMutator, kCollector, kTracer };

// Written by its own thread; the counters read it from another. harness/counters/thread_watch.h
// says how a thread gets its role if it never declares one.
inline constinit thread_local std::atomic<ThreadRole> this_thread_role{ThreadRole::kTracer};

// MutatorThread calls this. So must any thread of a workload that has none.
inline void declare_mutator_thread() noexcept {
  this_thread_role.store(ThreadRole::kMutator, std::memory_order_relaxed);
}

}  // namespace tare
