// An OS thread that may touch the heap.
//
// While it is running, a pause or handshake must wait for its next safepoint. While it is blocked,
// it has promised to leave the heap and its roots alone, and nothing waits for it. One word holds
// that state and the coordinator's requests. So each change of either is a single atomic operation,
// and no request can slip in between a thread's last check and its going to sleep.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>

#include "runtime/base/clock.h"
#include "runtime/mutators/world.h"

namespace tare {

class MutatorThread {
 public:
  // Registers the calling thread, as running. Waits for a pause in progress.
  explicit MutatorThread(World& world);
  ~MutatorThread();
  MutatorThread(const MutatorThread&) = delete;
  MutatorThread& operator=(const MutatorThread&) = delete;

  // Lets a requested pause or handshake happen. Addresses not held in roots are stale afterwards.
  [[gnu::always_inline]] void safepoint() noexcept {
    // Relaxed: a request only has to be seen soon, and serve_requests() does the ordering.
    if (state_.load(std::memory_order_relaxed) != 0) [[unlikely]]
      serve_requests();
  }

  // Call these around anything that may wait. Both are safepoints. BlockingRegion pairs them.
  void enter_blocked() noexcept;
  void leave_blocked() noexcept;

  // For finding mistakes in rooting. If `action` is not null, this thread calls it at each
  // safepoint() and at the end of each BlockingRegion, except those inside `action` itself.
  void at_every_safepoint(void (*action)(MutatorThread&)) noexcept;

  // Has World::running_threads count this thread for the next few milliseconds, even if it blocks.
  void expect_to_run_soon() noexcept {
    constexpr std::uint64_t kSoonNs = 8'000'000;
    runs_until_ns_.store(read_clock_ns(CLOCK_MONOTONIC_COARSE) + kSoonNs,
                         std::memory_order_relaxed);
  }

  World& world() const noexcept { return world_; }
  // The task on this thread, or kNoTask.
  TaskId task() const noexcept;

  // The two below are written by this thread while it is running. Others may read them in a pause,
  // or in a handshake on its behalf.
  RootStack* stack = nullptr;       // The shadow stack of this thread's task; null between tasks.
  void* collector_state = nullptr;  // The collector's own, typically its Mutator.

 private:
  friend class Coordinator;
  friend class ForkRegistration;
  friend class Pause;
  friend class World;

  static constexpr std::uint32_t kBlocked = 1;  // Set and cleared by this thread.
  static constexpr std::uint32_t kHeld = 2;     // Set by the coordinator: block, and stay blocked.
  // Set by the coordinator; cleared by this thread.
  static constexpr std::uint32_t kHandshake = 4;
  static constexpr std::uint32_t kAsleep = 8;   // This thread needs a wake when kHeld clears.
  static constexpr std::uint32_t kAlways = 16;  // Set by this thread: call always_.
  // Set by Coordinator::request_safepoints on a running thread, and cleared by its next safepoint.
  static constexpr std::uint32_t kProbed = 32;

  // The head of the list of the calling thread's MutatorThreads, in all worlds. next_of_thread_
  // links the rest.
  static MutatorThread*& first_of_this_thread() noexcept;

  // Sets kProbed, unless the thread is blocked.
  void probe() noexcept;
  void serve_requests() noexcept;
  void run_handshake() noexcept;
  // Clears kHeld. Returns whether the thread is asleep, and so needs a wake.
  [[nodiscard]] bool release_hold() noexcept;
  void wake() noexcept;

  std::atomic<std::uint32_t> state_{0};
  std::atomic<std::uint64_t> runs_until_ns_{0};
  void (*always_)(MutatorThread&) = nullptr;
  World& world_;
  const pthread_t owner_ = pthread_self();
  MutatorThread* next_of_thread_ = nullptr;
  bool blocked_for_fork_ = false;  // ForkRegistration blocked it, and will unblock it.
};

// Wraps a system call, a lock or a join, so that collection goes on without this thread meanwhile.
class BlockingRegion {
 public:
  explicit BlockingRegion(MutatorThread& thread) noexcept : thread_(thread) {
    thread_.enter_blocked();
  }
  ~BlockingRegion() {
    thread_.leave_blocked();
    thread_.safepoint();
  }
  BlockingRegion(const BlockingRegion&) = delete;
  BlockingRegion& operator=(const BlockingRegion&) = delete;

 private:
  MutatorThread& thread_;
};

}  // namespace tare
