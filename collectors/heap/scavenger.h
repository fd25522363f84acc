#pragma once

#include <atomic>
#include <functional>

#include "collectors/heap/cpu_avoider.h"
#include "collectors/heap/helper_threads.h"
#include "collectors/heap/idle_policy.h"
#include "collectors/heap/mark_pool.h"

namespace tare::gc {

// A thread that returns unneeded heap memory to the system: gradually when the heap is larger than
// its goal, and all of it, after a collection, when the program falls idle. It can also fault
// memory in ahead of a growing heap, since one huge page can take milliseconds.
class Scavenger {
 public:
  // `idle_ns` is CollectorConfig's.
  Scavenger(MarkPool& pool, std::uint64_t idle_ns) noexcept
      : world_(pool.world()), space_(pool.space()), pool_(pool), idle_ns_(idle_ns) {}

  // `begin_cycle` is called on the scavenger's thread, which is not a mutator. The marking that it
  // starts must end without any mutator's help.
  void start(std::function<void()> begin_cycle);
  HelperThreads& thread() noexcept { return thread_; }

  // Passes on the heap's new goal. Called after each marking, outside its pause.
  void follow_goal(std::uint64_t goal_bytes) noexcept;
  // Call this before start, or follow_growth does nothing. Memory is faulted in only while the
  // mutators leave one of the `cpus` idle.
  void fault_in_ahead(unsigned cpus) noexcept { cpus_ = cpus; }
  void follow_growth() noexcept {
    if (cpus_ > 1) thread_.call();
  }

 private:
  void run() noexcept;
  void fault_in() noexcept;
  void release_surplus() noexcept;
  void look_for_idleness(IdlePolicy& policy) noexcept;
  std::uint64_t digest_roots() noexcept;
  bool has_surplus(Grain grain) const noexcept;

  // These return false if it is time to stop.
  bool await_safepoints() noexcept;
  bool sweep_while(FunctionRef<bool()> wanted) noexcept;
  // Releases memory from the top of the heap down, and rests after each chunk's worth.
  bool release_while(FunctionRef<bool()> wanted, Grain grain, std::uint64_t rest_ns) noexcept;

  World& world_;
  Space& space_;
  MarkPool& pool_;
  const std::uint64_t idle_ns_;
  unsigned cpus_ = 0;
  CpuAvoider avoider_;
  std::function<void()> begin_cycle_;
  std::atomic<std::uint64_t> goal_bytes_{0};
  HelperThreads thread_;
};

}  // namespace tare::gc
