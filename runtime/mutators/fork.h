// Takes a World and its collector through fork(), whose child has only the thread that called it.
//
// Before the fork, every mutator is stopped at a safepoint and every lock is taken, so the child
// gets a consistent state, whatever the phase of the cycle. The child then drops the other threads
// and their roots. This stop is not a Pause: it isn't recorded, and released globals stay roots.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/mutators/coordinator.h"

namespace tare {

// The collector's part. The first three are called with every mutator stopped.
class ForkObserver {
 public:
  // Brings the collector to a state in which it can do without its own threads and any of
  // `threads`. The child must not read `threads`: another fork handler may already have reused
  // their stacks.
  virtual void before_fork(std::span<MutatorThread* const> threads) noexcept = 0;
  virtual void after_fork_in_parent() noexcept = 0;
  virtual void after_fork_in_child() noexcept = 0;
  // Called on a running mutator, at the child's first safepoint. A child that only calls exec never
  // gets there.
  virtual void resume_in_child() noexcept = 0;

 protected:
  ~ForkObserver() = default;
};

// While this lives, every fork of the process stops `world` and tells `observer`.
class ForkRegistration {
 public:
  ForkRegistration(World& world, ForkObserver& observer);
  ~ForkRegistration();
  ForkRegistration(const ForkRegistration&) = delete;
  ForkRegistration& operator=(const ForkRegistration&) = delete;

  // Calls pthread_atfork, once, and returns its result. Handlers that were installed earlier run
  // with the world stopped, so call this at load time.
  static int install_handlers() noexcept;
  // Runs `wait` with the calling thread blocked in `world`, if it is attached there.
  static void wait_as_blocked(const World& world, FunctionRef<void()> wait) noexcept;

 private:
  struct OtherThread {
    MutatorThread* thread;
    RootStack* roots;
    std::span<const std::byte> machine_stack;
  };

  // lock_as_blocked takes the lock that guards forks and registrations. Its holder may be waiting
  // for the caller, so the caller's running MutatorThreads are blocked first. unlock_and_run undoes
  // both.
  static void lock_as_blocked() noexcept;
  static void unlock_and_run() noexcept;
  // Blocks the calling thread's MutatorThreads in `world` or, if that is null, in all worlds.
  static void block_attachments(const World* world) noexcept;
  static void unblock_attachments() noexcept;

  // The handlers of pthread_atfork.
  static void before_fork() noexcept;
  static void after_fork_in_parent() noexcept;
  static void after_fork_in_child() noexcept;

  void stop_world() noexcept;
  void drop_other_threads() noexcept;
  void restart_world() noexcept;

  World& world_;
  ForkObserver& observer_;
  // These two are set during a fork.
  std::optional<Coordinator> coordinator_;
  std::vector<OtherThread> others_;
};

}  // namespace tare
