// A collector behind virtual calls, so that the checks are compiled once for all collectors.
#pragma once

#include <memory>

#include "harness/conformance/suite.h"
#include "tare/collector.h"

namespace tare::conformance::collectors {

// Every hook of tare/collector.h. A hook that the collector lacks does what Heap would do without
// it.
class ErasedMutator {
 public:
  virtual ~ErasedMutator() = default;

  // `layout` is kLayoutOf one of AllShapes.
  virtual void* allocate(const Layout& layout, std::size_t bytes) = 0;
  virtual void collect() = 0;
  virtual bool step() = 0;
  virtual bool step_young() = 0;

  virtual void* load(void* const* slot) noexcept = 0;
  virtual void store(void* holder, void** slot, void* value) noexcept = 0;
  virtual void copy(void* holder, void** to, void* const* from, std::size_t count) noexcept = 0;
  virtual void* load_root(void* const* slot) noexcept = 0;
  virtual void store_root(void** slot, void* value) noexcept = 0;
  virtual void enter_task(RootStack& stack) noexcept = 0;
  virtual void leave_task(RootStack& stack) noexcept = 0;
  virtual void pin(void* object) noexcept = 0;
  virtual void unpin(void* object) noexcept = 0;

  virtual void* start_of(void* address) noexcept = 0;
  virtual void init_weak(void** cell, void* target) = 0;
  virtual void* load_weak(void** cell) noexcept = 0;
  virtual void add_finalizer(void* object, const Finalizer& finalizer) = 0;
  virtual std::optional<Finalization> take_finalization() = 0;
};

class ErasedCollector {
 public:
  virtual ~ErasedCollector() = default;

  virtual std::unique_ptr<ErasedMutator> attach(MutatorThread& thread) = 0;
  virtual HeapUsage usage() const = 0;
};

struct CollectorPlugin : Plugin {
  void declare(const CollectorPromises& declared);

  CollectorPromises promised;  // The same as Plugin::promises, as a struct. declare() sets both.
  bool has_step = false;
  // The collector's own parameters take their defaults.
  std::unique_ptr<ErasedCollector> (*make)(World& world, const CollectorConfig& config) = nullptr;
};

extern const Suite kSuite;

// Ends a check that called a hook which the collector lacks: a failure if it was promised.
[[noreturn]] void lacks_hook(std::string_view hook, bool promised) noexcept;

}  // namespace tare::conformance::collectors
