#include "runtime/mutators/mutator_thread.h"

#include <utility>

#include "runtime/base/futex.h"
#include "runtime/base/thread_role.h"
#include "runtime/mutators/spin.h"

namespace tare {

MutatorThread::MutatorThread(World& world) : world_(world) {
  declare_mutator_thread();
  {
    const std::lock_guard lock(world_.coordinator_mutex_);
    world_.threads_.push_back(this);
  }
  next_of_thread_ = std::exchange(first_of_this_thread(), this);
  world_.note_activity();
}

MutatorThread::~MutatorThread() {
  enter_blocked();
  const std::lock_guard lock(world_.coordinator_mutex_);
  std::erase(world_.threads_, this);
  MutatorThread** link = &first_of_this_thread();
  while (*link != nullptr && *link != this) link = &(*link)->next_of_thread_;
  if (*link == this) *link = next_of_thread_;
}

MutatorThread*& MutatorThread::first_of_this_thread() noexcept {
  static constinit thread_local MutatorThread* first = nullptr;
  return first;
}

void MutatorThread::probe() noexcept {
  std::uint32_t state = state_.load(std::memory_order_relaxed);
  while ((state & kBlocked) == 0 &&
         !state_.compare_exchange_weak(state, state | kProbed, std::memory_order_relaxed)) {
  }
}

void MutatorThread::serve_requests() noexcept {
  const std::uint32_t state = state_.load(std::memory_order_acquire);
  if ((state & kProbed) != 0) {
    world_.note_activity();
    state_.fetch_and(~kProbed, std::memory_order_relaxed);
  }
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
  world_.note_activity();
  const TaskId running_task = task();
  std::uint32_t state = state_.load(std::memory_order_acquire);
  // The release hands this thread's roots and heap writes to whoever next holds it.
  do {
    while ((state & kHandshake) != 0) {
      run_handshake();
      state = state_.load(std::memory_order_acquire);
    }
  } while (!state_.compare_exchange_weak(state, (state | kBlocked) & ~kProbed,
                                         std::memory_order_acq_rel));
  // kHeld was set while this thread ran, so a pause is waiting for it.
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
  const std::uint32_t held_asleep = running | kBlocked | kHeld | kAsleep;
  for (bool runs = spin_until(try_to_run); !runs; runs = try_to_run()) {
    std::uint32_t held = held_asleep & ~kAsleep;
    state_.compare_exchange_strong(held, held_asleep, std::memory_order_relaxed);
    futex_wait(state_, held_asleep);
  }
  world_.note_activity();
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
