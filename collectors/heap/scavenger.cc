#include "collectors/heap/scavenger.h"

namespace tare::gc {
namespace {

// A chunk must lie free this long, or a heap that swings would keep faulting it in again.
constexpr std::uint64_t kIdleNs = 500'000'000;
// Between chunks, each of which interrupts every CPU and holds the space's lock.
constexpr std::uint64_t kBetweenChunksNs = 2'000'000;

}  // namespace

Scavenger::Scavenger(Space& space) : space_(space), thread_([this] { run(); }) {}

Scavenger::~Scavenger() {
  stopping_.store(1, std::memory_order_relaxed);
  futex_wake_one(stopping_);
  called_.exchange(1, std::memory_order_release);
  futex_wake_one(called_);
  thread_.join();
}

void Scavenger::follow_goal(std::uint64_t goal_bytes) noexcept {
  goal_bytes_.store(goal_bytes, std::memory_order_relaxed);
  if (has_surplus() && called_.exchange(1, std::memory_order_release) == 0) futex_wake_one(called_);
}

void Scavenger::run() noexcept {
  become_background_thread("tare-scavenger");
  while (rest(0)) {
    futex_wait(called_, 0);
    if (called_.exchange(0, std::memory_order_acquire) == 0) continue;
    if (!rest(kIdleNs)) return;
    // A program that has stopped allocating leaves the sweep unfinished, and a thread may be slow
    // with the last batch. Chunks that it frees after they were noted would stay for good.
    while (has_surplus() && space_.has_unswept_pages()) {
      if (!space_.sweep_some() && !rest(kBetweenChunksNs)) return;
    }
    space_.note_free_chunks();
    if (!rest(kIdleNs)) return;
    while (has_surplus() && space_.release_idle_chunk() && rest(kBetweenChunksNs)) {
    }
  }
}

bool Scavenger::has_surplus() const noexcept {
  const std::uint64_t goal_bytes = goal_bytes_.load(std::memory_order_relaxed);
  const std::uint64_t resident_bytes = space_.resident_pages() * kPageBytes;
  return resident_bytes > goal_bytes && resident_bytes - goal_bytes > goal_bytes / 8 + kChunkBytes;
}

bool Scavenger::rest(std::uint64_t duration_ns) noexcept {
  if (duration_ns != 0) futex_wait(stopping_, 0, monotonic_ns() + duration_ns);
  return stopping_.load(std::memory_order_relaxed) == 0;
}

}  // namespace tare::gc
