#include "workloads/fibers/timers.h"

#include <mutex>

namespace tare::fibers {

Timers::Timer::Timer(Timers& timers, Wait& wait, std::uint64_t deadline_ns)
    : timers_(timers), wait_(wait) {
  const std::lock_guard lock(timers_.lock_);
  timers_.heap_.emplace_back();
  timers_.settle(timers_.heap_.size() - 1, {deadline_ns, this});
  timers_.publish_earliest();
}

Timers::Timer::~Timer() {
  const std::lock_guard lock(timers_.lock_);
  if (index_ == kFired) return;
  timers_.erase(index_);
  timers_.publish_earliest();
}

std::size_t Timers::claim_due(std::uint64_t now_ns, std::span<FiberCore*> into) noexcept {
  const std::lock_guard lock(lock_);
  std::size_t count = 0;
  while (count < into.size() && !heap_.empty() && heap_.front().deadline_ns <= now_ns) {
    Wait& wait = heap_.front().timer->wait_;
    erase(0);
    if (wait.claim()) into[count++] = &wait.fiber();
  }
  publish_earliest();
  return count;
}

void Timers::erase(std::size_t index) noexcept {
  heap_[index].timer->index_ = Timer::kFired;
  const Entry last = heap_.back();
  heap_.pop_back();
  if (index < heap_.size()) settle(index, last);
}

// Moves the hole up or down to where `entry` belongs, and fills it.
void Timers::settle(std::size_t hole, Entry entry) noexcept {
  const auto fill_from = [&](std::size_t index) {
    heap_[hole] = heap_[index];
    heap_[hole].timer->index_ = hole;
    hole = index;
  };
  while (hole > 0 && entry.deadline_ns < heap_[(hole - 1) / 2].deadline_ns) {
    fill_from((hole - 1) / 2);
  }
  for (std::size_t child = 2 * hole + 1; child < heap_.size(); child = 2 * hole + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].deadline_ns < heap_[child].deadline_ns)
      ++child;
    if (entry.deadline_ns <= heap_[child].deadline_ns) break;
    fill_from(child);
  }
  heap_[hole] = entry;
  entry.timer->index_ = hole;
}

void Timers::publish_earliest() noexcept {
  const std::uint64_t earliest = heap_.empty() ? kForever : heap_.front().deadline_ns;
  if (earliest != earliest_ns_.load(std::memory_order_relaxed)) earliest_ns_.store(earliest);
}

}  // namespace tare::fibers
