#include "collectors/heap/scavenger.h"

#include <utility>

#include "runtime/mutators/coordinator.h"

namespace tare::gc {
namespace {

// Memory must stay free this long before it is released, or a heap that grows and shrinks would
// keep faulting it in. A short CollectorConfig::idle_ns shortens the wait, so that the checks for
// idleness stay on time.
constexpr std::uint64_t kFreeForNs = 500'000'000;
// The rest between releasing chunks. Each release interrupts every CPU and holds the space's lock.
constexpr std::uint64_t kBetweenChunksNs = 2'000'000;
constexpr std::uint64_t kBetweenChunksWhenIdleNs = 100'000;

}  // namespace

void Scavenger::start(std::function<void()> begin_cycle) {
  begin_cycle_ = std::move(begin_cycle);
  thread_.start(1, [this] { run(); });
}

void Scavenger::follow_goal(std::uint64_t goal_bytes) noexcept {
  const bool has_risen = goal_bytes_.exchange(goal_bytes, std::memory_order_relaxed) < goal_bytes;
  if (has_surplus(Grain::kChunk) || (cpus_ > 1 && has_risen)) thread_.call();
}

void Scavenger::run() noexcept {
  become_background_thread("tare-scavenger");
  IdlePolicy policy;
  const auto next_look = [&] {
    return idle_ns_ == 0 ? kForever : monotonic_ns() + idle_ns_ / IdlePolicy::kLooksUntilIdle;
  };
  std::uint64_t look_ns = next_look();
  for (std::uint32_t answered = 0;;) {
    const std::uint32_t calls = thread_.calls();
    if (thread_.stopping()) return;
    if (monotonic_ns() >= look_ns) {
      look_ns = next_look();
      look_for_idleness(policy);
    }
    if (std::exchange(answered, calls) != calls) {
      fault_in();
      release_surplus();
    } else {
      thread_.await_call(calls, look_ns);
    }
  }
}

void Scavenger::fault_in() noexcept {
  for (bool more = cpus_ > 1; more && !thread_.stopping();) {
    if (world_.running_threads().value_or(0) >= cpus_) return;
    const HelperThreads::Working working(thread_);
    avoider_.avoid(thread_.callers_cpu());
    // A heap at its goal has gaps too. This stays short of what has_surplus would give back.
    const std::uint64_t goal_bytes = goal_bytes_.load(std::memory_order_relaxed);
    more = space_.fault_in_chunk(goal_bytes + goal_bytes / 10);
  }
}

void Scavenger::release_surplus() noexcept {
  const std::uint64_t free_for_ns = idle_ns_ == 0 ? kFreeForNs : std::min(kFreeForNs, idle_ns_ / 4);
  if (!has_surplus(Grain::kChunk) || !thread_.rest(free_for_ns)) return;
  // Finish the sweep first: a program that has stopped allocating leaves it unfinished, and a
  // thread may be slow with the last batch. Pages freed after note_idle_pages would not be
  // released.
  if (!sweep_while([&] { return has_surplus(Grain::kChunk) && space_.unswept_pages() != 0; }))
    return;
  {
    const HelperThreads::Working working(thread_);
    space_.note_idle_pages();
  }
  if (!thread_.rest(free_for_ns)) return;
  for (const Grain grain : {Grain::kChunk, Grain::kSystemPage}) {
    if (!release_while([&] { return has_surplus(grain); }, grain, kBetweenChunksNs)) return;
  }
}

void Scavenger::look_for_idleness(IdlePolicy& policy) noexcept {
  if (!policy.is_quiet(space_.cycles_begun(), space_.used_bytes(), space_.resident_bytes()) ||
      !await_safepoints()) {
    return;
  }
  const bool has_run = world_.take_activity();
  if (!policy.is_due(has_run, digest_roots())) return;
  if (!sweep_while([&] { return space_.unswept_pages() != 0; })) return;
  begin_cycle_();
  const std::uint64_t cycle = space_.cycles_begun();
  if (!sweep_while([&] { return space_.cycles_ended() < cycle; })) return;
  {
    const HelperThreads::Working working(thread_);
    pool_.free_spare_packets();
    space_.note_idle_pages();
  }
  for (const Grain grain : {Grain::kChunk, Grain::kSystemPage}) {
    release_while([&] { return space_.cycles_begun() == cycle; }, grain, kBetweenChunksWhenIdleNs);
  }
}

// Waits until every running thread has passed a safepoint. A thread that waits outside a
// BlockingRegion would hold up a pause, and the pause would hold up every other thread. The program
// didn't ask for this collection, so it is put off while any thread waits like that. A thread that
// begins such a wait after this returns does hold up the others.
bool Scavenger::await_safepoints() noexcept {
  Coordinator(world_, nullptr).request_safepoints();
  while (!Coordinator(world_, nullptr).all_passed_safepoints()) {
    if (!thread_.rest(idle_ns_ / 128)) return false;
  }
  return true;
}

// A digest of the globals and the running tasks' roots. Parked tasks may be too many to read each
// time.
std::uint64_t Scavenger::digest_roots() noexcept {
  std::atomic<std::uint64_t> sum = world_.globals().sum_of_addresses();
  Coordinator(world_, nullptr).handshake([&](MutatorThread& thread) {
    if (thread.stack == nullptr) return;
    std::uint64_t own = 0;
    thread.stack->for_each_slot(
        [&](void** slot) { own += reinterpret_cast<std::uintptr_t>(*slot); });
    sum.fetch_add(own, std::memory_order_relaxed);
  });
  return sum.load(std::memory_order_relaxed);
}

// Giving back less than a chunk costs a busy heap its huge pages, so that takes a larger surplus.
bool Scavenger::has_surplus(Grain grain) const noexcept {
  const std::uint64_t goal_bytes = goal_bytes_.load(std::memory_order_relaxed);
  const std::uint64_t resident_bytes = space_.resident_bytes();
  const std::uint64_t slack_bytes =
      grain == Grain::kChunk ? goal_bytes / 8 + kChunkBytes : goal_bytes + 8 * kChunkBytes;
  return resident_bytes > goal_bytes && resident_bytes - goal_bytes > slack_bytes;
}

bool Scavenger::sweep_while(FunctionRef<bool()> wanted) noexcept {
  const auto sweep_some = [&] {
    const HelperThreads::Working working(thread_);
    return space_.sweep_some();
  };
  while (wanted()) {
    if (!thread_.rest(sweep_some() ? 0 : kBetweenChunksNs)) return false;
  }
  return true;
}

bool Scavenger::release_while(FunctionRef<bool()> wanted, Grain grain,
                              std::uint64_t rest_ns) noexcept {
  std::size_t since_rest = 0;
  for (std::size_t below = space_.touched_pages() * kPageBytes; below != 0 && wanted();) {
    {
      const HelperThreads::Working working(thread_);
      // Each step takes the lock, and may make a system call, however little it gives back.
      since_rest += std::max(space_.release_idle_run(below, grain), kPageBytes);
    }
    if (since_rest < kChunkBytes) continue;
    since_rest = 0;
    if (!thread_.rest(rest_ns)) return false;
  }
  return true;
}

}  // namespace tare::gc
