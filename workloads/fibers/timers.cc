#include "workloads/fibers/timers.h"

#include <mutex>
#include <utility>

namespace tare::fibers {

Timers::Timer::Timer(Timers& timers, Wait& wait, std::uint64_t deadline_ns) : timers_(timers) {
  const std::lock_guard lock(timers_.lock_);
  if (timers_.first_unused_ == kNone) {
    timers_.records_.emplace_back();
    timers_.first_unused_ = timers_.records_.size() - 1;
  }
  timers_.heap_.emplace_back();
  record_ = timers_.first_unused_;
  timers_.first_unused_ = timers_.records_[record_].index;
  timers_.records_[record_].wait = &wait;
  timers_.settle(timers_.heap_.size() - 1, {deadline_ns, record_});
  timers_.publish_earliest();
}

Timers::Timer::~Timer() {
  const std::lock_guard lock(timers_.lock_);
  std::size_t& index = timers_.records_[record_].index;
  if (index != kNone) {
    timers_.erase(index);
    timers_.publish_earliest();
  }
  index = std::exchange(timers_.first_unused_, record_);
}

std::size_t Timers::claim_due(std::uint64_t now_ns, std::span<FiberCore*> into) noexcept {
  const std::lock_guard lock(lock_);
  std::size_t count = 0;
  while (count < into.size() && !heap_.empty() && heap_.front().deadline_ns <= now_ns) {
    Wait& wait = *records_[heap_.front().record].wait;
    erase(0);
    if (wait.claim()) into[count++] = &wait.fiber();
  }
  publish_earliest();
  return count;
}

void Timers::erase(std::size_t index) noexcept {
  records_[heap_[index].record].index = kNone;
  const Entry last = heap_.back();
  heap_.pop_back();
  if (index < heap_.size()) settle(index, last);
}

// Moves the hole up or down to where `entry` belongs, and fills it.
void Timers::settle(std::size_t hole, Entry entry) noexcept {
  const auto fill_from = [&](std::size_t index) {
    heap_[hole] = heap_[index];
    records_[heap_[hole].record].index = hole;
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
  records_[entry.record].index = hole;
}

void Timers::publish_earliest() noexcept {
  const std::uint64_t earliest = heap_.empty() ? kForever : heap_.front().deadline_ns;
  if (earliest != earliest_ns_.load(std::memory_order_relaxed)) earliest_ns_.store(earliest);
}

}  // namespace tare::fibers
