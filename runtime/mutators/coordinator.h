// How a collector stops the world, or has each thread do something without stopping the rest.
#pragma once

#include <span>
#include <string_view>

#include "runtime/base/function_ref.h"
#include "runtime/mutators/mutator_thread.h"

namespace tare {

// The exclusive right to pause or handshake. No thread joins or leaves the world while it is held.
class Coordinator {
 public:
  // `self` is the calling thread if that is a running mutator, and otherwise null. This is a
  // safepoint: another coordinator may come first, so check again whether there is work to do.
  Coordinator(World& world, MutatorThread* self);
  ~Coordinator();
  Coordinator(const Coordinator&) = delete;
  Coordinator& operator=(const Coordinator&) = delete;

  // Runs `action` once for each thread: on that thread at its next safepoint or, if it is blocked,
  // here on its behalf. Actions overlap one another. Returns when all have finished.
  void handshake(FunctionRef<void(MutatorThread&)> action) noexcept;

  // These two find out whether a pause would begin promptly, without making any thread wait. The
  // first asks each other running thread to pass a safepoint, and the second says whether all have.
  void request_safepoints() noexcept;
  bool all_passed_safepoints() const noexcept;

  std::span<MutatorThread* const> threads() const noexcept { return world_.threads_; }

 private:
  friend class ForkRegistration;
  friend class Pause;

  // Returns once every other thread is blocked, and keeps them so.
  void hold_threads() noexcept;
  // Releases the threads, and wakes all that are asleep but one, which it returns for the caller to
  // wake.
  [[nodiscard]] MutatorThread* release_threads() noexcept;

  World& world_;
  MutatorThread* self_;
};

// Every mutator but the caller is stopped while a Pause lives.
class Pause {
 public:
  enum class Place : std::uint8_t { kFirstOfCycle, kLater };

  // `kind` must have static storage.
  Pause(Coordinator& coordinator, std::string_view kind,
        Place place = Place::kFirstOfCycle) noexcept;
  ~Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  // Records the heap's sizes, against which reports plot this pause.
  void note_heap(const HeapUsage& heap) noexcept { record_.heap = heap; }

 private:
  Coordinator& coordinator_;
  PauseRecord record_;
};

}  // namespace tare
