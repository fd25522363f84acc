// The collector contract: what a collector must provide. tare/heap.h has what a program must do in
// return. Threads, roots, safepoints and pauses come from runtime/mutators.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <new>
#include <optional>
#include <string_view>

#include "runtime/base/cgroup.h"
#include "runtime/base/settings.h"
#include "runtime/mutators/coordinator.h"
#include "tare/layout.h"
#include "tare/metrics.h"

namespace tare {

struct CollectorPromises {
  bool reclaims = true;     // Unreachable objects are freed.
  bool precise = false;     // All are freed, even if an integer looks like a pointer to one.
  bool concurrent = false;  // It marks while mutators run.
  bool moving = false;
  // A field or root may point to any byte of an object, and keeps all of it alive.
  bool interior_pointers = false;
  bool finalizers = false;       // As in tare/finalizers.h.
  bool weak_references = false;  // As in tare/weak.h.
  bool heap_limit = false;       // It keeps to CollectorConfig::heap_limit_bytes.
  bool heap_goal = false;        // Without a limit, it keeps to CollectorConfig::headroom_percent.
  // No pause, and no delay of a small allocation, grows with the live data, the size of an object
  // or the number of parked tasks.
  bool short_pauses = false;
  // Some cycles collect only the young objects. It has step and step_young, as described below.
  bool generational = false;
};

struct CollectorConfig {
  // As GOGC: finish a cycle by the time the heap is this much larger than the live data.
  unsigned headroom_percent = 100;
  // If not 0, it replaces the headroom: the heap may grow to this size, and never beyond.
  std::uint64_t heap_limit_bytes = 0;
  unsigned cpus = usable_cpu_count();  // How many the process can keep busy.
  Settings settings;                   // Holds the collector's own parameters.
  // A collector may start a cycle unasked, to give memory back, once the program has allocated next
  // to nothing for this long. 0 forbids that.
  std::uint64_t idle_ns = 10'000'000'000;
};

// What allocate throws when a full collection leaves no room under the limit.
class OutOfMemory : public std::bad_alloc {
 public:
  const char* what() const noexcept override { return "the collected heap is out of memory"; }
};

struct Finalization;

// Opaque to a collector, which keeps it and hands it back.
struct Finalizer {
  void (*call)(void* heap, const Finalization& due) = nullptr;
  std::array<std::uintptr_t, 2> captures{};
};

struct Finalization {
  void* object = nullptr;
  Finalizer finalizer;
};

// A collector's state for one thread, which makes it, uses it and destroys it while running.
//
// These hooks are optional. One that is absent compiles to a plain load or store, or to nothing.
// None of them is a safepoint, and none may throw.
//
//   void* load(void* const* slot);                       Every read of a pointer field.
//   void store(void* holder, void** slot, void* value);  Every write of one; it does the write.
//   void copy(void* holder, void** to, void* const* from, std::size_t count);
//                                            As memmove. If absent, a loop of load and store.
//   void* load_root(void* const* slot);      A read of a global, or of another task's root.
//   void store_root(void** slot, void* value);  A write of one. A task's own roots have no hook.
//   void enter_task(RootStack& stack);       This thread is about to run the stack's task,
//   void leave_task(RootStack& stack);       and has stopped changing the stack.
//   void pin(void* object);                  Don't move it until unpinned as often. It is rooted
//   void unpin(void* object);                meanwhile. Another thread may do the unpinning. A
//                                            collector that promises `moving` needs both.
//
// These hooks are optional too, but they are safepoints:
//
//   void release_memory();   Gives the system what free memory it can, at once.
//   bool work_while_idle();  The thread has nothing to do, and may have no task. Does a few
//                            microseconds of the collector's work, and says whether there was any.
//
// A promise requires these. None is a safepoint; init_weak and add_finalizer may throw bad_alloc.
//
// interior_pointers:
//   void* start_of(void* address);  The object that holds this byte.
// weak_references. `cell` is the whole of a new object without pointers, which may itself die:
//   void init_weak(void** cell, void* target);
//   void* load_weak(void** cell);   Returns the target and keeps it alive, or returns null if a
//                                   collection has found it dead.
// finalizers:
//   void add_finalizer(void* object, const Finalizer& finalizer);
//   std::optional<Finalization> take_finalization();
//       Returns each due finalizer once; until then it is a root. When collect returns, those
//       of all objects that its cycle found unreachable are due, and weak references to them null.
template <class M>
concept CollectorMutator = requires(M mutator, std::size_t bytes) {
  // Timed. Zeroed memory, aligned to a word, or OutOfMemory. `bytes` is the layout's fixed part
  // and whole elements, and is a constant where there are none. It may be a safepoint, and must be
  // one at least every few tens of microseconds in a loop that does nothing else.
  { mutator.template allocate<kLayoutOf<Array<char>>>(bytes) } -> std::same_as<void*>;
  // Returns after a whole cycle that began after the call. A safepoint.
  mutator.collect();
};

// A world has one collector, made before its first thread and destroyed after its last.
//
// Optional: `bool step(Mutator&)` begins a cycle if none is marking, does a little marking and says
// whether more remains, so that a test can act between any two steps. A safepoint.
// `step_young` is the same for a young cycle. If there can be none yet, it runs a full one, after
// which there can. An object made before one such cycle ends is old by the end of the next.
template <class C>
concept Collector = std::constructible_from<C, World&, const CollectorConfig&> &&
                    std::constructible_from<typename C::Mutator, C&, MutatorThread&> &&
                    CollectorMutator<typename C::Mutator> && requires(const C collector) {
                      { C::kSummary } -> std::convertible_to<std::string_view>;
                      { C::kPromises } -> std::convertible_to<CollectorPromises>;
                      // Callable from any thread.
                      { collector.usage() } -> std::same_as<HeapUsage>;
                    };

}  // namespace tare
