#include "runtime/mutators/coordinator.h"

#include <algorithm>

#include "runtime/base/clock.h"
#include "runtime/probes/probes.h"

namespace tare {

Coordinator::Coordinator(World& world, MutatorThread* self) : world_(world), self_(self) {
  if (world_.coordinator_mutex_.try_lock()) return;
  // The lock's holder may be waiting for this thread's safepoint, so this thread waits as a blocked
  // one.
  if (self_ != nullptr) self_->enter_blocked();
  world_.coordinator_mutex_.lock();
  if (self_ != nullptr) self_->leave_blocked();
}

Coordinator::~Coordinator() { world_.coordinator_mutex_.unlock(); }

void Coordinator::handshake(FunctionRef<void(MutatorThread&)> action) noexcept {
  world_.handshake_ = &action;
  for (MutatorThread* thread : threads()) {
    if (thread == self_) continue;
    // Counts the thread before asking it, so that its answer can't take the count below zero.
    world_.awaited_.fetch_add(2, std::memory_order_relaxed);
    std::uint32_t state = thread->state_.load(std::memory_order_relaxed);
    std::uint32_t request = 0;
    do {
      request =
          (state & MutatorThread::kBlocked) != 0 ? MutatorThread::kHeld : MutatorThread::kHandshake;
    } while (
        !thread->state_.compare_exchange_weak(state, state | request, std::memory_order_acq_rel));
    if (request == MutatorThread::kHeld) {
      action(*thread);
      if (thread->release_hold()) thread->wake();
      world_.awaited_.fetch_sub(2, std::memory_order_relaxed);
    }
  }
  if (self_ != nullptr) action(*self_);
  world_.await_acknowledgements();
  world_.handshake_ = nullptr;
}

void Coordinator::request_safepoints() noexcept {
  for (MutatorThread* thread : threads()) {
    if (thread != self_) thread->probe();
  }
}

bool Coordinator::all_passed_safepoints() const noexcept {
  return std::ranges::none_of(threads(), [&](const MutatorThread* thread) {
    return thread != self_ &&
           (thread->state_.load(std::memory_order_relaxed) & MutatorThread::kProbed) != 0;
  });
}

void Coordinator::hold_threads() noexcept {
  world_.last_to_acknowledge_.store(kNoTask, std::memory_order_relaxed);
  for (MutatorThread* thread : threads()) {
    if (thread == self_) continue;
    world_.awaited_.fetch_add(2, std::memory_order_relaxed);
    // The acquire makes visible the writes of a thread that is blocked already.
    const auto state = thread->state_.fetch_or(MutatorThread::kHeld, std::memory_order_acq_rel);
    if ((state & MutatorThread::kBlocked) != 0) {
      world_.awaited_.fetch_sub(2, std::memory_order_relaxed);
    }
  }
  world_.await_acknowledgements();
}

MutatorThread* Coordinator::release_threads() noexcept {
  MutatorThread* last_asleep = nullptr;
  for (MutatorThread* thread : threads()) {
    if (thread == self_ || !thread->release_hold()) continue;
    if (last_asleep != nullptr) last_asleep->wake();
    last_asleep = thread;
  }
  return last_asleep;
}

Pause::Pause(Coordinator& coordinator, std::string_view kind, Place place) noexcept
    : coordinator_(coordinator), record_{.kind = kind} {
  TARE_PROBE(gc__pause__begin, place == Place::kLater ? 1 : 0);
  record_.start_ns = monotonic_ns();
  World& world = coordinator_.world_;
  coordinator_.hold_threads();
  record_.safepoint_ns = monotonic_ns() - record_.start_ns;
  record_.late_task = world.last_to_acknowledge_.load(std::memory_order_relaxed);
  TARE_PROBE(gc__pause__stopped, record_.safepoint_ns, record_.late_task);
  world.globals_.drop_released();
}

Pause::~Pause() {
  World& world = coordinator_.world_;
  // Locks before releasing the threads, so that a mutator that then asks for the pauses finds this
  // one.
  std::unique_lock lock(world.pauses_mutex_);
  // A woken thread may take this one's CPU for a whole time slice. Before the last wake, that
  // really prolongs the pause for the threads still asleep. After it, no thread is stopped, so the
  // pause is timed just before the last wake.
  MutatorThread* last_asleep = coordinator_.release_threads();
  record_.duration_ns = monotonic_ns() - record_.start_ns;
  if (last_asleep != nullptr) last_asleep->wake();
  world.add_pause(record_);
  lock.unlock();
  TARE_PROBE(gc__pause__end, record_.heap.live_bytes, record_.heap.used_bytes);
}

}  // namespace tare
