// The Boehm-Demers-Weiser collector, libgc: conservative mark and sweep, which stops threads with
// signals and marks on every CPU. docs/benchmarks.md lists its settings.
//
// The adapter uses no typed descriptors, because they measured slower. It leaves incremental mode
// off, because that mode tracks dirty pages through the kernel and does not mark in parallel. A
// pause lasts from libgc's event PRE_STOP_WORLD to POST_START_WORLD. The collecting thread also
// clears the marks before it and starts the sweep after it, which only the stall figures show.
//
// Limits:
//  - A thread in a BlockingRegion gets libgc's signals too, so its system calls can return EINTR.
//  - libgc runs on the allocating fiber's stack, and sometimes zeroes 16 KiB of it.
//  - A running task's Root should be a local variable, as stacks.cc explains.
//  - It does not run under ThreadSanitizer or AddressSanitizer.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "collectors/boehm/finalizer_queue.h"
#include "collectors/boehm/heap_policy.h"
#include "collectors/boehm/stacks.h"
#include "tare/collector.h"

namespace tare {

class BoehmCollector {
 public:
  static constexpr std::string_view kSummary =
      "libgc: conservative, marks in parallel while the world is stopped";
  static constexpr CollectorPromises kPromises{.interior_pointers = true,
                                               .finalizers = true,
                                               .weak_references = true,
                                               .heap_limit = true,
                                               .heap_goal = true};

  class Mutator;

  // libgc has one heap for the whole process, so only one BoehmCollector may exist at a time.
  BoehmCollector(World& world, const CollectorConfig& config);
  ~BoehmCollector();
  BoehmCollector(const BoehmCollector&) = delete;
  BoehmCollector& operator=(const BoehmCollector&) = delete;

  HeapUsage usage() const;
  void start_timing();
  void stop_timing();
  void report(std::vector<Metric>& metrics) const;

 private:
  struct Callbacks;
  struct Totals {
    std::uint64_t cycles = 0;
    std::uint64_t pause_cpu_ns = 0;
  };

  World& world_;
  boehm::HeapPolicy policy_;
  boehm::FinalizerQueue finalizers_;

  // Guarded by the library's lock.
  std::vector<Mutator*> mutators_;
  boehm::RootPusher roots_;
  PauseRecord pause_;
  std::uint64_t pause_start_cpu_ns_ = 0;
  bool counting_ = true;
  Totals totals_;
  std::uint64_t final_committed_bytes_ = 0;
  std::uint64_t timed_from_bytes_ = 0;  // What libgc had allocated when timing began.
  std::uint64_t timed_bytes_ = 0;
};

class BoehmCollector::Mutator {
 public:
  Mutator(BoehmCollector& collector, MutatorThread& thread);
  ~Mutator();
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;

  // The inline allocation of gc_inline.h: pops a list that GC_generic_malloc_many fills.
  template <const Layout& kLayout>
  [[gnu::always_inline]] void* allocate(std::size_t bytes) {
    constexpr bool kHasPointers = kLayout.has_pointers();
    const std::size_t granules = (bytes + kGranuleBytes - 1) / kGranuleBytes;
    if (granules >= kListsPerKind) [[unlikely]] {
      return allocate_unlisted(bytes, kHasPointers);
    }
    void*& list = lists_[kHasPointers][granules];
    void* object = list;
    if (object == nullptr) [[unlikely]] {
      object = refill(granules, kHasPointers);
    }
    list = *static_cast<void**>(object);
    // A collection may interrupt at any instruction and walk the free list, so the object must be
    // unlinked before it is written.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    __builtin_prefetch(list, 1);
    __builtin_memset(object, 0, kWordBytes);
    return object;
  }
  void collect();
  void release_memory();

  void* start_of(void* address) noexcept;
  void init_weak(void** cell, void* target);
  void* load_weak(void** cell) noexcept;
  void add_finalizer(void* object, const Finalizer& finalizer);
  std::optional<Finalization> take_finalization() { return collector_.finalizers_.take(); }

  // The signal fences keep the task's changes to its shadow stack between these two calls.
  void enter_task(RootStack& stack) noexcept {
    registered_->last_entered.store(&stack, std::memory_order_relaxed);
    stack.collector_word.store(boehm::kRunning, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  void leave_task(RootStack& stack) noexcept {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    stack.collector_word.store(boehm::kParked, std::memory_order_relaxed);
  }

 private:
  friend class BoehmCollector;

  static constexpr std::size_t kGranuleBytes = 2 * kWordBytes;
  static constexpr std::size_t kListsPerKind = 25;

  void* refill(std::size_t granules, bool has_pointers);
  void* allocate_unlisted(std::size_t bytes, bool has_pointers);
  void account_for(std::size_t bytes);
  void mark_lists() const noexcept;

  std::array<std::array<void*, kListsPerKind>, 2> lists_{};
  std::size_t credit_bytes_ = 0;  // What may be allocated before the policy is asked again.
  BoehmCollector& collector_;
  MutatorThread& thread_;
  boehm::Thread* registered_ = nullptr;
};

static_assert(Collector<BoehmCollector>);

}  // namespace tare
