// Adapts a collector to the checks. This is all that is compiled for each collector.
#pragma once

#include <cstring>
#include <functional>

#include "harness/conformance/collectors/erased.h"
#include "harness/conformance/collectors/shapes.h"

namespace tare::conformance::collectors {

template <class C>
concept HasStep = requires(C& collector, typename C::Mutator& hooks) { collector.step(hooks); };

template <Collector C>
class MutatorAdapter : public ErasedMutator {
 public:
  MutatorAdapter(C& collector, MutatorThread& thread)
      : collector_(collector), hooks_(collector, thread) {}

  void* allocate(const Layout& layout, std::size_t bytes) override {
    return allocate_among(AllShapes{}, layout, bytes);
  }
  void collect() override { hooks_.collect(); }
  bool step() override {
    if constexpr (HasStep<C>) return collector_.step(hooks_);
    lacks_hook("step", false);
  }
  bool step_young() override {
    if constexpr (requires { collector_.step_young(hooks_); }) return collector_.step_young(hooks_);
    lacks_hook("step_young", C::kPromises.generational);
  }

  void* load(void* const* slot) noexcept override {
    if constexpr (requires { hooks_.load(slot); }) return hooks_.load(slot);
    return *slot;
  }
  void store(void* holder, void** slot, void* value) noexcept override {
    if constexpr (requires { hooks_.store(holder, slot, value); }) {
      hooks_.store(holder, slot, value);
    } else {
      *slot = value;
    }
  }
  void copy(void* holder, void** to, void* const* from, std::size_t count) noexcept override {
    if constexpr (requires { hooks_.copy(holder, to, from, count); }) {
      hooks_.copy(holder, to, from, count);
    } else {
      const bool forwards = std::less<const void*>()(to, from);
      for (std::size_t done = 0; done < count; ++done) {
        const std::size_t index = forwards ? done : count - 1 - done;
        store(holder, to + index, load(from + index));
      }
    }
  }
  void* load_root(void* const* slot) noexcept override {
    if constexpr (requires { hooks_.load_root(slot); }) return hooks_.load_root(slot);
    return *slot;
  }
  void store_root(void** slot, void* value) noexcept override {
    if constexpr (requires { hooks_.store_root(slot, value); }) {
      hooks_.store_root(slot, value);
    } else {
      *slot = value;
    }
  }
  void enter_task(RootStack& stack) noexcept override {
    if constexpr (requires { hooks_.enter_task(stack); }) hooks_.enter_task(stack);
  }
  void leave_task(RootStack& stack) noexcept override {
    if constexpr (requires { hooks_.leave_task(stack); }) hooks_.leave_task(stack);
  }
  void pin(void* object) noexcept override {
    if constexpr (requires { hooks_.pin(object); }) hooks_.pin(object);
  }
  void unpin(void* object) noexcept override {
    if constexpr (requires { hooks_.unpin(object); }) hooks_.unpin(object);
  }

  void* start_of(void* address) noexcept override {
    if constexpr (requires { hooks_.start_of(address); }) return hooks_.start_of(address);
    lacks_hook("start_of", C::kPromises.interior_pointers);
  }
  void init_weak(void** cell, void* target) override {
    if constexpr (requires { hooks_.init_weak(cell, target); }) {
      return hooks_.init_weak(cell, target);
    }
    lacks_hook("init_weak", C::kPromises.weak_references);
  }
  void* load_weak(void** cell) noexcept override {
    if constexpr (requires { hooks_.load_weak(cell); }) return hooks_.load_weak(cell);
    lacks_hook("load_weak", C::kPromises.weak_references);
  }
  void add_finalizer(void* object, const Finalizer& finalizer) override {
    if constexpr (requires { hooks_.add_finalizer(object, finalizer); }) {
      return hooks_.add_finalizer(object, finalizer);
    }
    lacks_hook("add_finalizer", C::kPromises.finalizers);
  }
  std::optional<Finalization> take_finalization() override {
    if constexpr (requires { hooks_.take_finalization(); }) return hooks_.take_finalization();
    lacks_hook("take_finalization", C::kPromises.finalizers);
  }

 private:
  template <class First, class... Rest>
  void* allocate_among(ShapeList<First, Rest...> /*shapes*/, const Layout& layout,
                       std::size_t bytes) {
    if constexpr (sizeof...(Rest) != 0) {
      if (&layout != &kLayoutOf<First>) return allocate_among(ShapeList<Rest...>{}, layout, bytes);
    }
    return hooks_.template allocate<kLayoutOf<First>>(HasElements<First> ? bytes : sizeof(First));
  }

  C& collector_;
  typename C::Mutator hooks_;
};

// A mutant may replace some hooks, by deriving its `Hooks` from the default.
template <Collector C, class Hooks = MutatorAdapter<C>>
class CollectorAdapter final : public ErasedCollector {
 public:
  CollectorAdapter(World& world, const CollectorConfig& config) : collector_(world, config) {}

  std::unique_ptr<ErasedMutator> attach(MutatorThread& thread) override {
    return std::make_unique<Hooks>(collector_, thread);
  }
  HeapUsage usage() const override { return collector_.usage(); }

 private:
  C collector_;
};

}  // namespace tare::conformance::collectors

namespace tare::conformance {

template <Collector C>
std::unique_ptr<collectors::CollectorPlugin> collector_plugin(std::string name) {
  auto plugin = std::make_unique<collectors::CollectorPlugin>();
  plugin->suite = &collectors::kSuite;
  plugin->name = std::move(name);
  plugin->declare(C::kPromises);
  plugin->has_step = collectors::HasStep<C>;
  plugin->make = [](World& world,
                    const CollectorConfig& wanted) -> std::unique_ptr<collectors::ErasedCollector> {
    CollectorConfig config = wanted;  // NOLINT(performance-unnecessary-copy-initialization)
    if constexpr (requires { C::parameters(); }) config.settings = Settings(C::parameters());
    return std::make_unique<collectors::CollectorAdapter<C>>(world, config);
  };
  return plugin;
}

}  // namespace tare::conformance
