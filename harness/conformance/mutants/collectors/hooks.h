// The real `concurrent`, behind hooks that may leave one of its barriers out.
#pragma once

#include "collectors/concurrent/concurrent_collector.h"
#include "harness/conformance/collectors/plugin.h"
#include "harness/conformance/mutants/collectors/flaw.h"

namespace tare::conformance::collectors {

// Globals, channel sends and fibers' arguments all go through this one barrier.
inline bool skips_root_barrier() { return has("no-global-barrier") || has("no-hand-off-barrier"); }

class FlawedHooks final : public MutatorAdapter<ConcurrentCollector> {
 public:
  using MutatorAdapter::MutatorAdapter;

  void* allocate(const Layout& layout, std::size_t bytes) override {
    return newest_ = MutatorAdapter::allocate(layout, bytes);
  }
  bool step_young() override {
    if (has("young-cycle-is-empty")) return false;
    return marks_young_ = has("young-cycle-is-full") ? step() : MutatorAdapter::step_young();
  }

  void store(void* holder, void** slot, void* value) noexcept override {
    if (marks_young_ && has("marking-remembers-nothing")) return store_root(slot, value);
    const bool skips = has("no-store-barrier") ||
                       (marks_young_ ? has("young-marking-unguarded")
                                     : has("stores-not-remembered") ||
                                           (holder == newest_ && has("newest-stays-exempt")));
    if (!skips) return MutatorAdapter::store(holder, slot, value);
    *slot = value;
  }
  void copy(void* holder, void** to, void* const* from, std::size_t count) noexcept override {
    const bool skips = has("no-copy-barrier") || (!marks_young_ && has("copies-not-remembered"));
    if (!skips) return MutatorAdapter::copy(holder, to, from, count);
    std::memmove(static_cast<void*>(to), static_cast<const void*>(from), count * kWordBytes);
  }
  void* load_root(void* const* slot) noexcept override {
    return skips_root_barrier() ? *slot : MutatorAdapter::load_root(slot);
  }
  void store_root(void** slot, void* value) noexcept override {
    if (!skips_root_barrier()) return MutatorAdapter::store_root(slot, value);
    *slot = value;
  }
  void enter_task(RootStack& stack) noexcept override {
    if (!has("no-scan-on-resuming")) MutatorAdapter::enter_task(stack);
  }
  void* load_weak(void** cell) noexcept override {
    return has("no-weak-barrier") ? *cell : MutatorAdapter::load_weak(cell);
  }

 private:
  void* newest_ = nullptr;
  bool marks_young_ = false;
};

enum class Barrier : std::uint8_t { kHybrid, kInsertion };

template <Barrier kBarrier>
std::unique_ptr<CollectorPlugin> hooked_concurrent(std::string name) {
  auto plugin = collector_plugin<ConcurrentCollector>(std::move(name));
  if (kBarrier == Barrier::kInsertion) {
    CollectorPromises promises = plugin->promised;
    promises.short_pauses = false;  // Its last pause visits every stack.
    plugin->declare(promises);
  }
  plugin->make = [](World& world,
                    const CollectorConfig& wanted) -> std::unique_ptr<ErasedCollector> {
    CollectorConfig config = wanted;
    config.settings = Settings(ConcurrentCollector::parameters());
    config.settings.set("barrier", kBarrier == Barrier::kHybrid ? "hybrid" : "insertion");
    return std::make_unique<CollectorAdapter<ConcurrentCollector, FlawedHooks>>(world, config);
  };
  return plugin;
}

}  // namespace tare::conformance::collectors
