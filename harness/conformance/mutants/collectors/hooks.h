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

  void store(void* holder, void** slot, void* value) noexcept override {
    if (!has("no-store-barrier")) return MutatorAdapter::store(holder, slot, value);
    *slot = value;
  }
  void copy(void* holder, void** to, void* const* from, std::size_t count) noexcept override {
    if (!has("no-copy-barrier")) return MutatorAdapter::copy(holder, to, from, count);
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
