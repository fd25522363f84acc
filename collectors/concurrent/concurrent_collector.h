// Tri-colour mark and sweep, concurrent with the mutators. Nothing moves.
//
//  1. Pause "mark-start": the colours swap, which whitens every object; the barrier goes on; and
//     each running task's stack is reserved for its own thread to scan.
//  2. A handshake scans those stacks. The others are scanned by markers, or by a thread that is
//     about to run their task. Each is scanned once, and is black from then on.
//  3. Background threads mark, and allocating threads assist as the pacer demands. New objects are
//     black.
//  4. When the mark pool drains, a handshake flushes every barrier buffer. If the pool is still
//     drained, pause "mark-end" flushes them again, and ends marking only if that leaves no work.
//  5. If there are weak references or finalizers, their tables are visited concurrently, as
//     references.h describes, and a third pause, "references-end", follows.
//  6. Background threads and allocating threads sweep.
//
// A pause lasts until the last thread stops, which is milliseconds if that thread has lost its CPU.
// So the threads are first asked to pass a safepoint, and all run on until each has done so, or
// until memory runs short.
//
// The invariant: if a black stack or a black object points to a white object, then a path of white
// objects also leads to it from a grey object, or from an unscanned root that cannot be dropped
// without the barrier seeing it. A store shades the pointer that it overwrites, so no such path is
// ever cut. A task can drop a pointer from a grey stack with no barrier, so until that stack is
// scanned the task's stores shade the new pointer too. Hand-offs through globals and other tasks'
// roots shade whatever they read or write. So do reads of weak references, which could otherwise
// revive an object that has no such path.
//
// Where it pays, as generations.h decides, most cycles are young ones. They take the same steps,
// but whiten only the objects made since the last cycle began, and stop at all others. So while new
// objects are young, the barrier keeps a second invariant: if an object that isn't young points to
// one that is, the young one is in the remembered set, which the next young cycle takes as roots.
// A holder that is white in this cycle counts as not young, because it may be about to become old.
//
// With barrier=insertion, as in Go 1.5, a store shades only the new pointer, so no black object
// points to a white one. Stacks may, so "mark-end" rescans the stack of every task that has run,
// and marks all that it finds there before it restarts the world.
#pragma once

#include <array>
#include <vector>

#include "collectors/concurrent/background.h"
#include "collectors/concurrent/generations.h"
#include "collectors/concurrent/pacer.h"
#include "collectors/heap/allocator.h"
#include "collectors/heap/marker.h"
#include "collectors/heap/stack_claims.h"
#include "tare/collector.h"

namespace tare {

class ConcurrentCollector : public gc::Core {
 public:
  static constexpr std::string_view kSummary =
      "finds the live objects while the program runs, with two short pauses a cycle";
  static constexpr CollectorPromises kPromises = [] {
    CollectorPromises promises = Core::kPromises;
    promises.concurrent = true;
    promises.short_pauses = true;
    promises.generational = true;
    return promises;
  }();

  static std::vector<Parameter> parameters();

  class Mutator;

  ConcurrentCollector(World& world, const CollectorConfig& config);
  ~ConcurrentCollector() override { stop_threads(); }

  // Begins a cycle if none is marking, and marks a few objects. False once the marking has ended.
  // No background thread is woken for a cycle begun here.
  bool step(Mutator& mutator) { return step(mutator, gc::Extent::kFull); }
  // Likewise for a young cycle, whatever the settings. If new objects are not young yet, the cycle
  // is a full one, after which they are.
  bool step_young(Mutator& mutator) { return step(mutator, gc::Extent::kYoung); }

 private:
  friend class gc::Background;

  static constexpr std::uint64_t kNever = UINT64_MAX;

  // A thread with work of its own changes the phase only if that would not keep it waiting.
  enum class When : std::uint8_t { kNow, kIfPrompt };

  bool marking() const noexcept { return marking_.load(std::memory_order_relaxed); }

  bool step(Mutator& mutator, gc::Extent extent);
  // How much may be in use before the next cycle begins.
  std::uint64_t trigger_bytes() const noexcept {
    return std::min(young_trigger_bytes_, pacer_.trigger_bytes());
  }
  // Makes the next cycle to begin a full one, whoever begins it.
  void request_full_cycle() noexcept { full_requested_.store(true, std::memory_order_relaxed); }

  void before_fork(std::span<MutatorThread* const> threads) noexcept override;
  void after_fork_in_child() noexcept override;

  // All three are safepoints. They do nothing if the phase is not due to change, or if another
  // thread is changing it. `self` is null on a thread that is not a mutator. try_begin_cycle also
  // wakes the background threads.
  bool try_begin_cycle(MutatorThread* self, When when = When::kNow) noexcept;
  bool try_begin_marking(MutatorThread* self, When when = When::kNow) noexcept;
  bool try_end_marking(MutatorThread* self, gc::Marker& marker, When when = When::kNow) noexcept;
  bool would_stop_promptly(Coordinator& coordinator) noexcept;
  void pause_to_begin(Coordinator& coordinator) noexcept;
  void pause_to_end(Coordinator& coordinator, gc::Marker& marker) noexcept;
  // Flushes every mutator's barrier buffer. The threads must be stopped.
  static void flush_all(std::span<MutatorThread* const> threads) noexcept;
  // Called in a pause. finish_tracing returns whether every reachable object is now marked.
  bool finish_tracing(Coordinator& coordinator, gc::Marker& marker) noexcept;
  void rescan_stacks(Coordinator& coordinator, gc::Marker& marker) noexcept;
  void begin_sweeping(Coordinator& coordinator) noexcept;
  // These tell the pacer and generations_ of the cycle, just after the space has begun it or its
  // sweep. `used_bytes` is as of the end of marking.
  void pace_marking() noexcept;
  void plan_next_cycle(Coordinator& coordinator, std::uint64_t used_bytes) noexcept;
  std::uint64_t marking_cpu_ns() const noexcept {
    return ledger_.total(gc::Ledger::kBackgroundMarkNs) + ledger_.total(gc::Ledger::kAssistNs);
  }

  const bool insertion_barrier_;
  gc::Pacer pacer_;
  gc::Generations generations_;
  // These are written only in pauses.
  std::uint64_t young_trigger_bytes_ = kNever;  // Or kNever, if the next cycle should be full.
  gc::Generations::YoungResult young_result_;   // Of the cycle under way.
  bool insists_on_young_ = false;               // step_young began the last cycle.
  std::uint64_t old_before_bytes_ = 0;
  std::uint64_t cpu_before_marking_ns_ = 0;
  std::atomic<bool> marking_{false};
  // Tracing is done, and marking goes on only for weak references and finalizers.
  bool traced_ = false;

  std::atomic<bool> changing_phase_{false};
  bool has_asked_ = false;  // In would_stop_promptly. Guarded by changing_phase_.
  std::atomic<bool> full_requested_{false};
  std::atomic<bool> young_requested_{false};

  alignas(kCacheLineBytes) std::atomic<std::uint64_t> assist_work_{0};  // In this cycle.

  gc::Background background_;
};

class ConcurrentCollector::Mutator final : public gc::Allocator {
 public:
  Mutator(ConcurrentCollector& collector, MutatorThread& thread);
  ~Mutator();

  template <const Layout& kLayout>
  [[gnu::always_inline]] void* allocate(std::size_t bytes) {
    void* object = Allocator::allocate<kLayout>(bytes);
    if constexpr (kLayout.has_pointers()) newest_ = reinterpret_cast<std::uintptr_t>(object);
    return object;
  }

  void collect() override;
  bool work_while_idle() noexcept;

  // Most stores fill in the newest object. It was made since the last pause, so no marker scans it
  // and it is as young as anything that it can point to.
  [[gnu::always_inline]] void store(void* holder, void** slot, void* value) noexcept {
    if (has_barrier_ && (reinterpret_cast<std::uintptr_t>(holder) != newest_ || shades_new_))
        [[unlikely]] {
      return store_with_barrier(slot, value);
    }
    *slot = value;
  }
  void copy(void* holder, void** to, void* const* from, std::size_t count) noexcept;

  void* load_root(void* const* slot) noexcept {
    void* object = *slot;
    if (marking_) [[unlikely]] {
      shade(object);
    }
    return object;
  }
  void store_root(void** slot, void* value) noexcept {
    if (marking_) [[unlikely]] {
      shade(value);
      return store_and_shade(slot, value);
    }
    *slot = value;
  }

  void* load_weak(void** cell) noexcept {
    void* target = __atomic_load_n(cell, __ATOMIC_RELAXED);
    return marking_ && target != nullptr ? revive_or_refuse(target) : target;
  }
  std::optional<Finalization> take_finalization() noexcept;

  void enter_task(RootStack& stack) noexcept {
    if (marking_ && !claims_.is_scanned(stack)) [[unlikely]] {
      scan_before_running(stack);
    }
  }
  void leave_task(RootStack& stack) noexcept {
    if (shades_new_) [[unlikely]] {
      leave_while_shading(stack);
    }
  }

 private:
  friend class ConcurrentCollector;

  static Mutator* of(const MutatorThread& thread) noexcept {
    return static_cast<Mutator*>(Allocator::of(thread));
  }
  // Pairs with gc::load_shared.
  static void store_shared(void** slot, void* value) noexcept {
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
  }

  // Defined in barrier.cc.
  // Sets this thread's barrier for the phase that a pause has just begun.
  void follow_phase() noexcept;
  void store_with_barrier(void** slot, void* value) noexcept;
  void remember_if_young(void** slot, void* value) noexcept;
  void store_and_shade(void** slot, void* value) noexcept;
  void shade(void* object) noexcept;
  void* revive_or_refuse(void* target) noexcept;
  void scan_before_running(RootStack& stack) noexcept;
  void leave_while_shading(RootStack& stack) noexcept;
  // Scans the grey stack, if any, and empties the barrier's buffers. The coordinator may also call
  // this on the thread's behalf.
  void flush() noexcept;
  void empty_buffer() noexcept;
  void empty_remembered() noexcept;

  // Defined in assist.cc.
  void pace(std::size_t bytes) override;
  bool finish_marking_for_room(std::size_t bytes) override;
  void assist(std::size_t bytes) noexcept;
  bool mark(std::uint64_t budget) noexcept;
  void work_until_marked(std::uint64_t cycle) noexcept;

  // Pauses and handshakes write these.
  std::uintptr_t newest_ = 0;  // The last object with pointers made since a pause.
  bool has_barrier_ = false;   // marking_ or remembers_.
  bool marking_ = false;
  bool remembers_ = false;
  bool shades_new_ = false;          // The stack is grey, or the barrier is the insertion barrier.
  RootStack* grey_stack_ = nullptr;  // The running task's, claimed and not yet scanned.
  gc::StackClaims claims_;

  ConcurrentCollector& collector_;
  std::uint64_t owed_work_ = 0;
  bool has_idled_ = false;  // Since the last full marking ended.
  std::size_t buffered_ = 0;
  std::array<gc::GreyEntry, gc::MarkPool::kPacketEntries> buffer_;  // Objects to shade.
  std::uint64_t checked_stores_ = 0;                                // Since the last cycle began.
  std::size_t remembered_count_ = 0;
  std::array<gc::GreyEntry, gc::MarkPool::kPacketEntries> remembered_;
  gc::Marker marker_;
};

static_assert(Collector<ConcurrentCollector>);

}  // namespace tare
