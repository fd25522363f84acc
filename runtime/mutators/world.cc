#include "runtime/mutators/world.h"

#include "runtime/base/futex.h"
#include "runtime/mutators/spin.h"

namespace tare {

std::vector<PauseRecord> World::pauses() const {
  const std::lock_guard lock(pauses_mutex_);
  return pauses_;
}

void World::report_pause(PauseRecord pause) {
  pause.reported = true;
  const std::lock_guard lock(pauses_mutex_);
  pauses_.push_back(pause);
}

void World::acknowledge(TaskId task) noexcept {
  last_to_acknowledge_.store(task, std::memory_order_relaxed);
  // Releases this thread's writes to the coordinator. 3: the last thread, and it is asleep.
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
