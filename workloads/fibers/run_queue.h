// Where runnable fibers wait. Whatever makes a queue non-empty, and empty(), are sequentially
// consistent, which idle_workers.h relies on.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "runtime/base/cpu.h"
#include "workloads/fibers/fiber_core.h"
#include "workloads/fibers/spin_lock.h"

namespace tare::fibers {

// For fibers that yielded or did not fit a worker's queue. Unbounded, first in first out.
class alignas(kCacheLineBytes) SharedQueue {
 public:
  void push(std::span<FiberCore* const> fibers) noexcept;
  // Takes at most one part in `shares` of the queue, into the start of `into`. Returns how many
  // fibers it took.
  std::size_t pop(std::span<FiberCore*> into, std::size_t shares) noexcept;
  bool empty() const noexcept { return size_.load() == 0; }

 private:
  SpinLock lock_;
  std::atomic<std::size_t> size_{0};
  FiberCore* head_ = nullptr;
  FiberCore** end_ = &head_;
};

// One worker's queue: a ring that only the owner adds to and any worker takes from, and a slot for
// the fiber to run next. A taker reads its entries first and then commits by advancing the head. If
// the owner has overwritten them meanwhile, the head has moved, and the taker starts again.
class alignas(kCacheLineBytes) RunQueue {
 public:
  static constexpr std::uint32_t kCapacity = 256;

  explicit RunQueue(SharedQueue& overflow) noexcept : overflow_(overflow) {}

  // Only the owner may call these.
  void push(FiberCore& fiber) noexcept;
  void push_next(FiberCore& fiber) noexcept {
    if (FiberCore* displaced = next_.exchange(&fiber)) push(*displaced);
  }
  FiberCore* pop() noexcept;
  bool half_full() const noexcept {
    return tail_.load(std::memory_order_relaxed) - head_.load(std::memory_order_relaxed) >=
           kCapacity / 2;
  }

  // Any worker may call the rest.
  FiberCore* pop_next() noexcept { return has_next() ? next_.exchange(nullptr) : nullptr; }
  // Takes the older half of the ring, rounded up. Returns how many that is.
  std::size_t pop_half(std::span<FiberCore*, kCapacity / 2> into) noexcept;
  bool has_next() const noexcept { return next_.load() != nullptr; }
  bool empty() const noexcept { return !has_next() && head_.load() == tail_.load(); }

 private:
  std::atomic<FiberCore*> next_{nullptr};
  std::atomic<std::uint32_t> head_{0};
  std::atomic<std::uint32_t> tail_{0};
  SharedQueue& overflow_;
  std::array<std::atomic<FiberCore*>, kCapacity> ring_{};
};

}  // namespace tare::fibers
