// Tells libgc where the roots are when threads switch between fibers.
//
// libgc stops a thread with a signal, at any instruction, and scans from its stack pointer to the
// stack bottom that is registered for it. Registering each fiber as it is entered would take
// libgc's lock at every switch, and still leave a moment when the pointer is in one stack and the
// bottom in another. So a switch only records the fiber, and the signal handler records the stack
// pointer. Once every thread has stopped, each is registered with the bottom of the stack that it
// turned out to be on.
//
// A task that isn't running has all its references in its shadow stack, which cannot change. Only
// those slots are pushed, rather than every word of the task's machine stack.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include "tare/collector.h"

namespace tare::boehm {

// The values of RootStack::collector_word.
inline constexpr std::uint32_t kParked = 0;
inline constexpr std::uint32_t kRunning = 1;

// An OS thread that is registered with libgc. The thread writes these fields, and the collecting
// thread reads them after stopping it.
struct Thread {
  // Returns the calling thread's record. Each call of attach needs one of detach.
  static Thread& attach();
  void detach() noexcept;

  std::atomic<RootStack*> last_entered{nullptr};
  std::atomic<std::byte*> stopped_at{nullptr};
  std::byte* own_bottom = nullptr;
  void* handle = nullptr;
  unsigned attachments = 0;
  Thread* next = nullptr;  // Guarded by the library's lock.
};

// Wraps libgc's handler of the stop signal, which must already be installed, in one that records
// the stack pointer.
void watch_stop_signal();

// Hands a World's roots to libgc. Its members run while the world is stopped, so they take no lock
// and never call malloc: a stopped thread may hold any lock.
class RootPusher {
 public:
  RootPusher() = default;
  ~RootPusher();
  RootPusher(const RootPusher&) = delete;
  RootPusher& operator=(const RootPusher&) = delete;

  // Call just before the library pushes the threads' stacks.
  void push(World& world, std::span<const Finalization> due) noexcept;

 private:
  void add(void* object) noexcept;
  void add_running(RootStack& stack) noexcept;

  // The roots are gathered here and pushed as one range, which markers can share. One by one,
  // 100,000 of them would overflow the mark stack, and the library would rescan the heap.
  std::span<void*> gathered_;
  std::size_t count_ = 0;
};

}  // namespace tare::boehm
