// Tells libgc where the roots are when threads switch between fibers.
//
// libgc stops a thread with a signal, at any instruction, and scans from its stack pointer to the
// bottom that is registered for it. Registering each fiber as it is entered would take the
// library's lock at every switch, and still leave a moment when the pointer is in one stack and the
// bottom in another. So a switch only notes the fiber. The signal notes the stack pointer, and once
// every thread has stopped, each is given the bottom of whichever stack it turned out to be on.
//
// A task that isn't running has all its references in its shadow stack, which stands still. Those
// slots are pushed, rather than every word of its machine stack.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include "tare/collector.h"

namespace tare::boehm {

// RootStack::collector_word.
inline constexpr std::uint32_t kParked = 0;
inline constexpr std::uint32_t kRunning = 1;

// An OS thread that is registered with libgc. It writes these fields, and the collecting thread
// reads them while it is stopped.
struct Thread {
  // The calling thread's. Each call of attach needs one of detach.
  static Thread& attach();
  void detach() noexcept;

  std::atomic<RootStack*> last_entered{nullptr};
  std::atomic<std::byte*> stopped_at{nullptr};
  std::byte* own_bottom = nullptr;
  void* handle = nullptr;
  unsigned attachments = 0;
  Thread* next = nullptr;  // Guarded by the library's lock.
};

// Puts a handler in front of the library's, which must be installed.
void watch_stop_signal();

// Hands the library the roots of a world. Its members run while the world is stopped, when another
// thread may hold any lock, malloc's included.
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
