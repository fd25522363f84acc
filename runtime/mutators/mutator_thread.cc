#include "runtime/mutators/mutator_thread.h"

#include "runtime/base/futex.h"
#include "runtime/base/thread_role.h"
#include "runtime/mutators/spin.h"

namespace tare {

MutatorThread::MutatorThread(World& world) : world_(world) {
  declare_mutator_thread();
  const std::lock_guard lock(world_.coordinator_mutex_);
  world_.threads_.push_back(this);
}

MutatorThread::~MutatorThread() {
  enter_blocked();
  const std::lock_guard lock(world_.coordinator_mutex_);
  std::erase(world_.threads_, this);
}

void MutatorThread::serve_requests() noexcept {
  const std::uint32_t state = state_.load(std::memory_order_acquire);
  if ((state & kHandshake) != 0) run_handshake();
  if ((state & kHeld) != 0) {
    enter_blocked();
    leave_blocked();
  }
  if ((state & kAlways) != 0) {
    at_every_safepoint(nullptr);
    always_(*this);
    at_every_safepoint(always_);
  }
}

void MutatorThread::at_every_safepoint(void (*action)(MutatorThread&)) noexcept {
  if (action == nullptr) {
    state_.fetch_and(~kAlways, std::memory_order_relaxed);
  } else {
    always_ = action;
    state_.fetch_or(kAlways, std::memory_order_relaxed);
  }
}

void MutatorThread::enter_blocked() noexcept {
  const TaskId running_task = task();
  std::uint32_t state = state_.load(std::memory_order_acquire);
  // The release hands this thread's roots and heap writes to whoever next holds it.
  do {
    while ((state & kHandshake) != 0) {
      run_handshake();
      state = state_.load(std::memory_order_acquire);
    }
  } while (!state_.compare_exchange_weak(state, state | kBlocked, std::memory_order_acq_rel));
  // Held while running: a pause has counted this thread among those to wait for.
  if ((state & kHeld) != 0) world_.acknowledge(running_task);
}

void MutatorThread::leave_blocked() noexcept {
  const std::uint32_t running = state_.load(std::memory_order_relaxed) & kAlways;
  const auto try_to_run = [&] {
    std::uint32_t only_blocked = running | kBlocked;
    // The acquire pairs with release_hold(): this thread sees all that the pause did.
    return state_.load(std::memory_order_relaxed) == only_blocked &&
           state_.compare_exchange_strong(only_blocked, running, std::memory_order_acquire);
  };
  if (spin_until(try_to_run)) return;
  const std::uint32_t held_asleep = running | kBlocked | kHeld | kAsleep;
  while (!try_to_run()) {
    std::uint32_t held = held_asleep & ~kAsleep;
    state_.compare_exchange_strong(held, held_asleep, std::memory_order_relaxed);
    futex_wait(state_, held_asleep);
  }
}

void MutatorThread::run_handshake() noexcept {
  (*world_.handshake_)(*this);
  state_.fetch_and(~kHandshake, std::memory_order_relaxed);
  world_.acknowledge(task());
}

bool MutatorThread::release_hold() noexcept {
  return (state_.fetch_and(~(kHeld | kAsleep), std::memory_order_release) & kAsleep) != 0;
}

void MutatorThread::wake() noexcept { futex_wake_one(state_); }

TaskId MutatorThread::task() const noexcept {
  return stack != nullptr ? stack->task.load(std::memory_order_relaxed) : kNoTask;
}

}  // namespace tare
