#include "workloads/fibers/run_queue.h"

#include <algorithm>
#include <mutex>

namespace tare::fibers {

void SharedQueue::push(std::span<FiberCore* const> fibers) noexcept {
  if (fibers.empty()) return;
  for (std::size_t index = 1; index < fibers.size(); ++index) {
    fibers[index - 1]->next_in_queue_ = fibers[index];
  }
  const std::lock_guard lock(lock_);
  *end_ = fibers.front();
  end_ = &fibers.back()->next_in_queue_;
  size_.fetch_add(fibers.size());
}

std::size_t SharedQueue::pop(std::span<FiberCore*> into, std::size_t shares) noexcept {
  if (empty()) return 0;
  const std::lock_guard lock(lock_);
  const std::size_t size = size_.load(std::memory_order_relaxed);
  const std::size_t count = std::min(into.size(), (size + shares - 1) / shares);
  for (FiberCore*& fiber : into.first(count)) {
    fiber = head_;
    head_ = fiber->next_in_queue_;
  }
  if (count == size) end_ = &head_;
  size_.store(size - count, std::memory_order_relaxed);
  return count;
}

void RunQueue::push(FiberCore& fiber) noexcept {
  const std::uint32_t tail = tail_.load(std::memory_order_relaxed);
  // The acquire pairs with a taker's commit: it has read the entry that is overwritten here.
  if (tail - head_.load(std::memory_order_acquire) == kCapacity) [[unlikely]] {
    std::array<FiberCore*, kCapacity / 2> older;
    overflow_.push(std::span(older).first(pop_half(older)));
  }
  ring_[tail % kCapacity].store(&fiber, std::memory_order_relaxed);
  tail_.store(tail + 1);
}

FiberCore* RunQueue::pop() noexcept {
  std::uint32_t head = head_.load(std::memory_order_acquire);
  while (head != tail_.load(std::memory_order_relaxed)) {
    FiberCore* fiber = ring_[head % kCapacity].load(std::memory_order_relaxed);
    if (head_.compare_exchange_weak(head, head + 1, std::memory_order_acq_rel)) return fiber;
  }
  return nullptr;
}

std::size_t RunQueue::pop_half(std::span<FiberCore*, kCapacity / 2> into) noexcept {
  for (;;) {
    std::uint32_t head = head_.load(std::memory_order_acquire);
    const std::uint32_t size = tail_.load(std::memory_order_acquire) - head;
    if (size == 0) return 0;
    if (size > kCapacity) continue;  // The head moved on between the two loads.
    const std::uint32_t count = size - size / 2;
    for (std::uint32_t index = 0; index < count; ++index) {
      into[index] = ring_[(head + index) % kCapacity].load(std::memory_order_relaxed);
    }
    if (head_.compare_exchange_weak(head, head + count, std::memory_order_acq_rel)) return count;
  }
}

}  // namespace tare::fibers
