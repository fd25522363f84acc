#include "runtime/mutators/world.h"

#include <algorithm>

#include "runtime/base/futex.h"
#include "runtime/mutators/fork.h"
#include "runtime/mutators/mutator_thread.h"
#include "runtime/mutators/spin.h"

namespace tare {

std::vector<PauseRecord> World::pauses() const {
  const std::lock_guard lock(pauses_mutex_);
  return {pauses_.begin(), pauses_.end()};
}

std::optional<std::size_t> World::running_threads() noexcept {
  const std::unique_lock lock(coordinator_mutex_, std::try_to_lock);
  if (!lock) return std::nullopt;
  const std::uint64_t now_ns = read_clock_ns(CLOCK_MONOTONIC_COARSE);
  return std::ranges::count_if(threads_, [&](const MutatorThread* thread) {
    return (thread->state_.load(std::memory_order_relaxed) & MutatorThread::kBlocked) == 0 ||
           now_ns < thread->runs_until_ns_.load(std::memory_order_relaxed);
  });
}

std::uint64_t World::pause_count() const {
  const std::lock_guard lock(pauses_mutex_);
  return pause_count_;
}

void World::report_pause(PauseRecord pause) {
  pause.reported = true;
  const std::lock_guard lock(pauses_mutex_);
  add_pause(pause);
}

void World::add_pause(const PauseRecord& pause) {
  if (history_ == PauseHistory::kRecent && pauses_.size() == kRecentPauses) pauses_.pop_front();
  pauses_.push_back(pause);
  ++pause_count_;
}

void World::note_first_activity() noexcept {
  active_.store(true, std::memory_order_relaxed);
  if (ForkObserver* observer = to_resume_.exchange(nullptr)) observer->resume_in_child();
}

void World::acknowledge(TaskId task) noexcept {
  last_to_acknowledge_.store(task, std::memory_order_relaxed);
  // Releases this thread's writes to the coordinator. The value 3 means that this is the last
  // thread, and that the coordinator is asleep.
  if (awaited_.fetch_sub(2, std::memory_order_release) == 3) futex_wake_one(awaited_);
}

void World::await_acknowledgements() noexcept {
  if (spin_until([&] { return awaited_.load(std::memory_order_acquire) == 0; })) return;
  for (std::uint32_t seen = awaited_.fetch_or(1, std::memory_order_acquire) | 1; seen != 1;
       seen = awaited_.load(std::memory_order_acquire)) {
    futex_wait(awaited_, seen);
  }
  awaited_.store(0, std::memory_order_relaxed);
}

}  // namespace tare
