// How a parked fiber is found by whatever it waits for. These all live on that fiber's stack.
#pragma once

#include <atomic>

namespace tare::fibers {

class FiberCore;

// One parking of one fiber. Several channels and a timer may race to end it. The one that claims it
// must wake the fiber, and the others must leave the fiber alone.
class Wait {
 public:
  Wait(FiberCore& fiber, bool contested) noexcept : fiber_(fiber), contested_(contested) {}

  // Relaxed: the winner's writes reach the fiber through the run queue.
  bool claim() noexcept {
    return !contested_ || !claimed_.exchange(true, std::memory_order_relaxed);
  }
  FiberCore& fiber() const noexcept { return fiber_; }

 private:
  FiberCore& fiber_;
  const bool contested_;
  std::atomic<bool> claimed_{false};
};

// How far a send or a receive has got.
enum class TransferStatus : unsigned char { kPending, kDone, kClosed };

// A Wait's place in one queue. The lock of the queue's owner guards it while it is queued.
struct Waiter {
  Wait* wait = nullptr;
  void* value = nullptr;  // What to send, or where to receive.
  TransferStatus status = TransferStatus::kPending;
  bool queued = false;
  Waiter* previous = nullptr;
  Waiter* next = nullptr;
};

class WaitQueue {
 public:
  bool empty() const noexcept { return head_ == nullptr; }

  void push(Waiter& waiter) noexcept {
    waiter.queued = true;
    waiter.previous = tail_;
    waiter.next = nullptr;
    (tail_ != nullptr ? tail_->next : head_) = &waiter;
    tail_ = &waiter;
  }

  // Does nothing if the waiter has been removed already.
  void remove(Waiter& waiter) noexcept {
    if (!waiter.queued) return;
    waiter.queued = false;
    (waiter.previous != nullptr ? waiter.previous->next : head_) = waiter.next;
    (waiter.next != nullptr ? waiter.next->previous : tail_) = waiter.previous;
  }

  // Removes and returns the oldest waiter that can be claimed, if any, and drops those ahead of it.
  Waiter* claim_oldest() noexcept {
    while (Waiter* waiter = head_) {
      remove(*waiter);
      if (waiter->wait->claim()) return waiter;
    }
    return nullptr;
  }

 private:
  Waiter* head_ = nullptr;
  Waiter* tail_ = nullptr;
};

}  // namespace tare::fibers
