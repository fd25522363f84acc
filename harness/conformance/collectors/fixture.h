// What the checks run on: the collector under test as one type that meets the contract, so that
// they use the same Heap, roots, fibers and channels as a workload.
#pragma once

#include <atomic>
#include <optional>

#include "harness/conformance/check.h"
#include "harness/conformance/collectors/checks.h"
#include "harness/conformance/collectors/shapes.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"
#include "tracers/null/null_tracer.h"
#include "workloads/fibers/fiber.h"

namespace tare::conformance::collectors {

class AnyCollector {
 public:
  static constexpr std::string_view kSummary = "the collector under test";
  // Promises these so that every hook can be called. The real promises are in the CollectorPlugin.
  static constexpr CollectorPromises kPromises{
      .interior_pointers = true, .finalizers = true, .weak_references = true};

  class Mutator {
   public:
    Mutator(AnyCollector& collector, MutatorThread& thread)
        : to_(collector.erased_->attach(thread)) {}

    template <const Layout& kLayout>
    void* allocate(std::size_t bytes) {
      return to_->allocate(kLayout, bytes);
    }
    void collect() { to_->collect(); }
    bool step() { return to_->step(); }
    bool step_young() { return to_->step_young(); }
    void* load(void* const* slot) noexcept { return to_->load(slot); }
    void store(void* holder, void** slot, void* value) noexcept { to_->store(holder, slot, value); }
    void copy(void* holder, void** to, void* const* from, std::size_t count) noexcept {
      to_->copy(holder, to, from, count);
    }
    void* load_root(void* const* slot) noexcept { return to_->load_root(slot); }
    void store_root(void** slot, void* value) noexcept { to_->store_root(slot, value); }
    void enter_task(RootStack& stack) noexcept { to_->enter_task(stack); }
    void leave_task(RootStack& stack) noexcept { to_->leave_task(stack); }
    void pin(void* object) noexcept { to_->pin(object); }
    void unpin(void* object) noexcept { to_->unpin(object); }
    void* start_of(void* address) noexcept { return to_->start_of(address); }
    void init_weak(void** cell, void* target) { to_->init_weak(cell, target); }
    void* load_weak(void** cell) noexcept { return to_->load_weak(cell); }
    void add_finalizer(void* object, const Finalizer& finalizer) {
      to_->add_finalizer(object, finalizer);
    }
    std::optional<Finalization> take_finalization() { return to_->take_finalization(); }

   private:
    std::unique_ptr<ErasedMutator> to_;
  };

  AnyCollector(World& world, const CollectorConfig& config, const CollectorPlugin* plugin = nullptr)
      : erased_(plugin->make(world, config)) {}

  HeapUsage usage() const { return erased_->usage(); }

 private:
  std::unique_ptr<ErasedCollector> erased_;
};

using AnyHeap = Heap<AnyCollector>;
using AnyThread = ThreadHeap<AnyCollector>;
using AnyFiber = fibers::Fiber<NullTracer, AnyCollector>;

// A world with the collector under test. A process may have only one at a time, because some
// collectors have one heap for the whole process.
struct Fixture {
  explicit Fixture(const CollectorPlugin& tested, const CollectorConfig& config = {.cpus = 2})
      : plugin(tested), collector(world, config, &tested) {}

  // Runs fibers on one worker, so that a fiber runs only when another parks or yields. The calling
  // thread must not be attached.
  void run_fibers(FunctionRef<void(AnyFiber&)> body);

  // Runs `body(heap, index)` on `count` new threads at once, which have exited on return. The
  // caller is blocked meanwhile.
  void on_threads(AnyHeap& heap, std::uint32_t count,
                  FunctionRef<void(AnyHeap&, std::uint32_t)> body);
  void on_other_thread(AnyHeap& heap, FunctionRef<void(AnyHeap&)> body) {
    on_threads(heap, 1, [&](AnyHeap& other, std::uint32_t /*index*/) { body(other); });
  }
  // Allocates garbage until the collector pauses of its own accord, as for a minor collection.
  void provoke_collection(AnyHeap& heap);
  // Gives the collector every chance to lose or move an object, and then overwrites what it freed.
  void collect_and_overwrite(AnyHeap& heap);
  // What the collector says is in use after two requested collections.
  std::uint64_t settled_bytes(AnyHeap& heap);

  const CollectorPlugin& plugin;
  World world{PauseHistory::kAll};
  AnyCollector collector;
  // Set once provoke_collection has caused no pause. Later calls then allocate little, so that they
  // don't fill the machine's memory.
  std::atomic<bool> collects_only_on_request{false};
};

// A fixture with the calling thread attached.
struct AttachedFixture : Fixture {
  using Fixture::Fixture;

  AnyThread heap{world, collector};
};

// Calls `wait` in a blocking region, so that other threads can collect meanwhile.
inline void while_blocked(AnyHeap& heap, FunctionRef<void()> wait) {
  const BlockingRegion waiting(heap.thread());
  wait();
}

// Many roots as one local variable.
template <std::size_t kCount, class T = Node>
class Roots {
 public:
  explicit Roots(AnyHeap& heap) {
    for (std::optional<Root<T>>& root : roots_) root.emplace(heap);
  }
  Root<T>& operator[](std::size_t index) noexcept { return *roots_[index]; }

 private:
  std::array<std::optional<Root<T>>, kCount> roots_;
};

// Waits for something that should take only a moment, and returns false after some thousands of
// short sleeps. The sleeps are counted and not timed, so a loaded machine or a stopped process
// stretches the wait.
bool wait_patiently(FunctionRef<bool()> done);
void skip_without_memory(std::uint64_t bytes);

}  // namespace tare::conformance::collectors
