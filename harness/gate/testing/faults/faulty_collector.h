// `concurrent`, with the fault `slow-collector` or `doubled-heap`. long_pauses.cc has the third.
#pragma once

#include "collectors/concurrent/concurrent_collector.h"
#include "harness/gate/testing/faults/fault.h"

namespace tare::faults {

class FaultyCollector : public ConcurrentCollector {
 public:
  FaultyCollector(World& world, const CollectorConfig& config)
      : ConcurrentCollector(world, with_fault(config)) {}

  class Mutator {
   public:
    Mutator(FaultyCollector& collector, MutatorThread& thread) : real_(collector, thread) {}

    template <const Layout& kLayout>
    [[gnu::always_inline]] void* allocate(std::size_t bytes) {
      slowdown_.step();
      return real_.allocate<kLayout>(bytes);
    }
    void collect() { real_.collect(); }
    [[gnu::always_inline]] void store(void* holder, void** slot, void* value) noexcept {
      real_.store(holder, slot, value);
    }
    void copy(void* holder, void** to, void* const* from, std::size_t count) noexcept {
      real_.copy(holder, to, from, count);
    }
    void* load_root(void* const* slot) noexcept { return real_.load_root(slot); }
    void store_root(void** slot, void* value) noexcept { real_.store_root(slot, value); }
    void enter_task(RootStack& stack) noexcept { real_.enter_task(stack); }
    void leave_task(RootStack& stack) noexcept { real_.leave_task(stack); }
    void release_memory() noexcept { real_.release_memory(); }
    void* start_of(void* address) const noexcept { return real_.start_of(address); }
    void init_weak(void** cell, void* target) { real_.init_weak(cell, target); }
    void* load_weak(void** cell) noexcept { return real_.load_weak(cell); }
    void add_finalizer(void* object, const Finalizer& finalizer) {
      real_.add_finalizer(object, finalizer);
    }
    std::optional<Finalization> take_finalization() noexcept { return real_.take_finalization(); }

   private:
    friend class FaultyCollector;

    ConcurrentCollector::Mutator real_;
    Slowdown slowdown_{has_fault("slow-collector")};
  };

  bool step(Mutator& mutator) { return ConcurrentCollector::step(mutator.real_); }

 private:
  static CollectorConfig with_fault(CollectorConfig config) {
    if (has_fault("doubled-heap")) config.headroom_percent = 2 * config.headroom_percent + 100;
    return config;
  }
};

}  // namespace tare::faults
