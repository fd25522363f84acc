#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/base/cpu.h"
#include "runtime/base/task_id.h"
#include "runtime/mutators/stable_array.h"

namespace tare {

// One root. It lives in a frame of its task's machine stack, linked to the root below it.
struct RootSlot {
  void* object = nullptr;
  RootSlot* below = nullptr;
};

// A task's shadow stack: every reference into the heap that the task holds across a safepoint.
//
// Only the task, while it runs, pushes and pops. Another task may store into a slot of a task that
// is not running (a channel hand-off, a fiber's argument), always through the collector's
// store_root; a collector that scans concurrently must therefore load slots atomically.
struct alignas(kCacheLineBytes) RootStack {
  RootSlot* top = &argument;
  RootSlot argument;  // The bottom slot: keeps a new task's argument until it first runs.
  std::atomic<TaskId> task{kNoTask};
  // For the collector's own use, such as the cycle that last scanned this stack. It starts at 0,
  // and keeps its value when the stack passes to another task.
  std::atomic<std::uint32_t> collector_word{0};
  // A fiber's machine stack, for a collector that scans conservatively. Set before the task first
  // runs, and empty for a task that runs on its thread's own.
  std::span<std::byte> machine_stack;

  // Calls visit(void** slot) for each slot, null ones too. The task must not be running.
  template <class Visit>
  void for_each_slot(Visit&& visit) {
    for (RootSlot* slot = top; slot != nullptr; slot = slot->below) visit(&slot->object);
  }
};

// Every shadow stack ever made. A released one stays in place, empty, until it is reused.
class RootStacks {
 public:
  // A stack for a new task, with a task ID not used before.
  RootStack& acquire();
  // `stack` must hold nothing but a null argument.
  void release(RootStack& stack);

  // These two may be called concurrently with acquire and release.
  std::size_t size() const noexcept { return stacks_.size(); }
  RootStack& operator[](std::size_t index) noexcept { return stacks_[index]; }

 private:
  friend class ForkRegistration;

  std::mutex mutex_;  // Guards the two below, and appends.
  std::vector<RootStack*> released_;
  TaskId last_task_ = kNoTask;
  StableArray<RootStack> stacks_;
};

}  // namespace tare
