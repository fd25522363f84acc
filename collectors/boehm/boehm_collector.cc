#include "collectors/boehm/boehm_collector.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "collectors/boehm/library.h"
#include "collectors/heap/machine.h"
#include "runtime/base/clock.h"
#include "runtime/base/units.h"
#include "runtime/probes/probes.h"
#include "tare/metric_table.h"

namespace tare {
namespace {

constexpr std::size_t kRefillBytes = 4 * kKiB;  // At most a block.
constexpr std::size_t kCreditBytes = 64 * kKiB;

std::atomic<BoehmCollector*> the_collector{nullptr};
GC_push_other_roots_proc push_thread_stacks = nullptr;

boehm::HeapPolicy claim_library(BoehmCollector* owner, const CollectorConfig& config) {
  boehm::start_library(gc::most_cpus(config));
  BoehmCollector* none = nullptr;
  if (the_collector.compare_exchange_strong(none, owner)) return boehm::HeapPolicy(config);
  throw std::logic_error("a process can have only one boehm collector at a time");
}

}  // namespace

// libgc calls these with its lock held.
struct BoehmCollector::Callbacks {
  static void push_roots() noexcept {
    BoehmCollector& collector = *the_collector;
    for (const Mutator* mutator : collector.mutators_) mutator->mark_lists();
    collector.roots_.push(collector.world_, collector.finalizers_.due());
    push_thread_stacks();
  }

  // A stopped thread may hold any lock, so no probe fires until the world runs again.
  static void on_event(GC_EventType event) noexcept {
    BoehmCollector& collector = *the_collector;
    PauseRecord& pause = collector.pause_;
    if (event == GC_EVENT_START) {
      TARE_PROBE(gc__begin);
      pause = {.kind = "full", .heap = collector.policy_.usage()};
    } else if (event == GC_EVENT_PRE_STOP_WORLD) {
      TARE_PROBE(gc__pause__begin, 0);
      collector.pause_start_cpu_ns_ = process_cpu_ns();
      pause.start_ns = monotonic_ns();
    } else if (event == GC_EVENT_POST_STOP_WORLD) {
      pause.safepoint_ns = monotonic_ns() - pause.start_ns;
      collector.world_.globals().drop_released();
    } else if (event == GC_EVENT_POST_START_WORLD) {
      pause.duration_ns = monotonic_ns() - pause.start_ns;
      if (collector.counting_) {
        ++collector.totals_.cycles;
        collector.totals_.pause_cpu_ns += process_cpu_ns() - collector.pause_start_cpu_ns_;
      }
      TARE_PROBE(gc__pause__stopped, pause.safepoint_ns, kNoTask);
      TARE_PROBE(gc__pause__end, pause.heap.live_bytes, pause.heap.used_bytes);
      collector.world_.report_pause(pause);
    } else if (event == GC_EVENT_END) {
      collector.policy_.note_collection();
      TARE_PROBE(gc__end);
    }
  }
};

BoehmCollector::BoehmCollector(World& world, const CollectorConfig& config)
    : world_(world), policy_(claim_library(this, config)) {
  push_thread_stacks = GC_get_push_other_roots();
  GC_set_push_other_roots(Callbacks::push_roots);
  GC_set_on_collection_event(Callbacks::on_event);
}

BoehmCollector::~BoehmCollector() {
  GC_set_on_collection_event(nullptr);
  GC_set_push_other_roots(push_thread_stacks);
  // Leaves an empty heap to the next collector.
  policy_.with_spare_room([] {
    boehm::Thread& thread = boehm::Thread::attach();
    GC_gcollect_and_unmap();
    thread.detach();
  });
  the_collector = nullptr;
}

HeapUsage BoehmCollector::usage() const {
  HeapUsage heap;
  boehm::with_library_lock([&] { heap = policy_.usage(); });
  return heap;
}

void BoehmCollector::start_timing() {
  boehm::with_library_lock([&] {
    totals_ = {};
    timed_from_bytes_ = GC_get_total_bytes();
  });
}

void BoehmCollector::stop_timing() {
  boehm::with_library_lock([&] {
    counting_ = false;
    timed_bytes_ = GC_get_total_bytes() - timed_from_bytes_;
    final_committed_bytes_ = policy_.usage().committed_bytes;
  });
}

void BoehmCollector::report(std::vector<Metric>& metrics) const {
  metrics.push_back(metrics::kGcCycles.of(totals_.cycles));
  metrics.push_back(
      metrics::kGcCommittedBytes.of(counting_ ? usage().committed_bytes : final_committed_bytes_));
  metrics.push_back(metrics::kAllocatedBytes.of(timed_bytes_));
  metrics.push_back(metrics::kGcPauseCpuNs.of(totals_.pause_cpu_ns));
  // libgc marks only in pauses.
  metrics.push_back(metrics::kGcBackgroundMarkNs.of(0));
  metrics.push_back(metrics::kGcAssistNs.of(0));
  for (const MetricInfo& row : {metrics::kGcSweepNs, metrics::kGcMutatorNs}) {
    metrics.push_back(
        row.missing("libgc sweeps inside its allocation calls, and doesn't time that"));
  }
  const unsigned version = GC_get_version();
  Metric& markers = metrics.emplace_back(metrics::kGcMarkerThreads.of(GC_get_parallel() + 1));
  markers.note = fmt::format("libgc {}.{}.{}", version >> 16, version >> 8 & 0xff, version & 0xff);
}

BoehmCollector::Mutator::Mutator(BoehmCollector& collector, MutatorThread& thread)
    : collector_(collector), thread_(thread) {
  static_assert(kGranuleBytes == GC_GRANULE_BYTES);
  collector.policy_.with_spare_room([this] { registered_ = &boehm::Thread::attach(); });
  boehm::with_library_lock([this] { collector_.mutators_.push_back(this); });
}

BoehmCollector::Mutator::~Mutator() {
  boehm::with_library_lock([this] { std::erase(collector_.mutators_, this); });
  registered_->detach();
}

void BoehmCollector::Mutator::collect() {
  thread_.safepoint();
  lists_ = {};
  collector_.policy_.collect();
}

// The library unmaps a block only once it has stayed free through two collections.
void BoehmCollector::Mutator::release_memory() {
  thread_.safepoint();
  GC_gcollect_and_unmap();
  GC_gcollect_and_unmap();
  collect();
}

void* BoehmCollector::Mutator::start_of(void* address) noexcept { return GC_base(address); }

void BoehmCollector::Mutator::init_weak(void** cell, void* target) {
  collector_.policy_.with_spare_room([&] {
    if (GC_general_register_disappearing_link(cell, target) == GC_NO_MEMORY) throw OutOfMemory();
  });
  *cell = target;
}

// The library clears links after it has restarted the world, but before it drops its lock.
void* BoehmCollector::Mutator::load_weak(void** cell) noexcept {
  void* target = nullptr;
  boehm::with_library_lock([&] { target = *cell; });
  return target;
}

void BoehmCollector::Mutator::add_finalizer(void* object, const Finalizer& finalizer) {
  collector_.policy_.with_spare_room([&] { collector_.finalizers_.add(object, finalizer); });
}

void* BoehmCollector::Mutator::refill(std::size_t granules, bool has_pointers) {
  account_for(kRefillBytes);
  void*& list = lists_[has_pointers][granules];
  collector_.policy_.insist([&] {
    GC_generic_malloc_many(granules * kGranuleBytes, boehm::object_kind(has_pointers), &list);
    return list != nullptr;
  });
  return list;
}

void* BoehmCollector::Mutator::allocate_unlisted(std::size_t bytes, bool has_pointers) {
  account_for(bytes);
  void* object = nullptr;
  collector_.policy_.insist([&] {
    // libgc adds a byte so that a past-the-end pointer keeps an object alive. This collector
    // doesn't promise that, so it asks for a byte less.
    object = GC_malloc_kind(bytes - 1, boehm::object_kind(has_pointers));
    return object != nullptr;
  });
  return object;
}

void BoehmCollector::Mutator::account_for(std::size_t bytes) {
  thread_.safepoint();
  if (bytes > credit_bytes_) {
    const std::size_t credit_bytes = std::max(bytes, kCreditBytes);
    collector_.policy_.prepare_for(credit_bytes);
    credit_bytes_ = credit_bytes;
  }
  credit_bytes_ -= bytes;
}

// Marks the objects on the free lists, as libgc does for its own thread-local lists. Tracing would
// not follow the links of a pointer-free list.
void BoehmCollector::Mutator::mark_lists() const noexcept {
  for (const auto& lists : lists_) {
    for (void* object : lists) {
      for (; object != nullptr; object = *static_cast<void**>(object)) GC_set_mark_bit(object);
    }
  }
}

}  // namespace tare
