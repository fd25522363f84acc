// Wakes fibers that are parked on descriptors, as Go's network poller does.
//
// A descriptor joins the epoll set once, edge-triggered. Each edge either claims the fiber that is
// parked on that side, or is remembered for the next fiber that would park. So a fiber that meets
// EAGAIN and then waits misses nothing, though it may be woken spuriously and must try again.
//
// Any worker may poll, but only one at a time may block. The set holds two more descriptors to end
// the block: an eventfd for new work, and a timerfd, because epoll_wait counts only milliseconds.
// Both are level-triggered and only the blocked worker resets them, so no other worker can consume
// its wake-up.
#pragma once

#include <sys/epoll.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "runtime/base/futex.h"
#include "runtime/base/owned_fd.h"
#include "workloads/fibers/fiber_core.h"
#include "workloads/fibers/spin_lock.h"
#include "workloads/fibers/wait.h"

namespace tare::fibers {

// The poller's record of one descriptor. It is reused and never freed, because another worker may
// hold an event for it when the descriptor closes. The next user then gets one spurious wake-up.
struct Watch {
  struct Side {
    bool ready = false;
    Wait* parked = nullptr;
  };

  SpinLock lock;
  Side reading;
  Side writing;
};

class Poller {
 public:
  struct Events {
    std::array<epoll_event, 64> items;  // Few enough not to delay a pause.
    std::size_t count = 0;
  };

  // These two throw std::system_error.
  Poller();
  Watch& add(int fd);
  void remove(int fd, Watch& watch) noexcept;

  // Parks `self` until `side` has had an edge, or returns false at the deadline. A safepoint.
  bool wait(FiberCore& self, Watch& watch, Watch::Side& side, std::uint64_t deadline_ns);
  // A fiber counts as a waiter until it runs again. Sequentially consistent, for idle_workers.h.
  bool has_waiters() const noexcept { return waiters_.load() != 0; }

  void poll(Events& events) noexcept { collect(events, 0); }
  // Blocks until there are events, the deadline passes or interrupt() is called. May return early.
  void block(Events& events, std::uint64_t deadline_ns) noexcept;
  // Ends the call of block() that is in progress, or else the next one.
  void interrupt() noexcept;
  // Passes on the fibers that `events` wake, for the caller to queue.
  static void claim(const Events& events, FunctionRef<void(FiberCore&)> woken) noexcept;

 private:
  bool collect(Events& events, int timeout_ms) noexcept;

  const OwnedFd epoll_;
  OwnedFd interrupt_;
  OwnedFd alarm_;
  // The deadline that alarm_ is set to. Only the blocked worker uses it.
  std::uint64_t alarm_ns_ = kForever;

  std::mutex mutex_;  // Guards the two below.
  std::deque<Watch> watches_;
  std::vector<Watch*> unused_;  // Has room for every watch.

  alignas(kCacheLineBytes) std::atomic<std::size_t> waiters_{0};
};

}  // namespace tare::fibers
