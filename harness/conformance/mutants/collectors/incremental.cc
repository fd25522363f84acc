// Allocation, pacing and the phases of a cycle.

#include "harness/conformance/mutants/collectors/incremental.h"

#include <algorithm>
#include <limits>
#include <thread>

#include "harness/conformance/mutants/collectors/flaw.h"
#include "runtime/base/units.h"

namespace tare::conformance::collectors {
namespace {

constexpr std::uint64_t kWorkPerStep = 256;
constexpr std::uint64_t kWorkPerSlice = 64 * kKiB;
constexpr std::uint64_t kAllWork = std::numeric_limits<std::uint64_t>::max();

IncrementalCollector::Mutator* incremental_mutator_of(const MutatorThread& thread) {
  return static_cast<IncrementalCollector::Mutator*>(thread.collector_state);
}

}  // namespace

IncrementalCollector::IncrementalCollector(World& world, const CollectorConfig& config)
    : world_(world), config_(config), heap_(config.heap_limit_bytes) {
  plan_next_cycle();
}

std::unique_lock<std::mutex> IncrementalCollector::lock() const {
  std::unique_lock held(mutex_, std::try_to_lock);
  if (held) return held;
  ++waiting_for_lock_;
  held.lock();
  --waiting_for_lock_;
  return held;
}

HeapUsage IncrementalCollector::usage() const {
  const auto held = lock();
  return {usage_.live_bytes, usage_.used_bytes, heap_.committed_bytes()};
}

void* IncrementalCollector::allocate(Mutator& self, const Layout& layout, std::size_t bytes) {
  self.thread_.safepoint();
  self.unpaid_bytes_ += std::min<std::uint64_t>(bytes, kGiB);
  if (self.unpaid_bytes_ >= 4 * kKiB) pace(self, std::exchange(self.unpaid_bytes_, 0));
  for (int collections = 0; collections < 3; ++collections) {
    std::uint64_t used_bytes = 0;
    {
      auto held = lock();
      if (const BlockHeap::Object object = heap_.take(layout, bytes, marking()); object.start) {
        usage_.used_bytes += object.bytes;
        if (has("slot-claimed-late")) {
          const std::uint8_t colour = std::exchange(*object.colour, 0);
          held.unlock();
          *object.colour = colour;
        }
        return object.start;
      }
      used_bytes = usage_.used_bytes;
    }
    collect(self);
    const bool futile = usage().used_bytes + heap_.capacity_bytes() / 64 > used_bytes;
    if (futile && !has("thrashes")) break;
  }
  throw OutOfMemory();
}

void IncrementalCollector::pace(Mutator& self, std::size_t bytes) {
  const std::uint64_t used_bytes = usage().used_bytes;
  if (phase_ == Phase::kIdle && used_bytes < trigger_bytes_) return;
  if (marking() && has("no-assists")) {
    while (marking() && used_bytes > trigger_bytes_ + runway_bytes_) advance(self, kWorkPerSlice);
    return;
  }
  advance(self, bytes * (2 + 2 * used_bytes / runway_bytes_));
}

void IncrementalCollector::collect(Mutator& self) {
  const std::uint32_t wanted = cycle_ + 1;
  while (cycle_ < wanted || (cycle_ == wanted && phase_ != Phase::kIdle)) {
    advance(self, kWorkPerSlice);
    while (waiting_for_lock_ != 0) std::this_thread::yield();  // A mutex isn't fair.
  }
}

bool IncrementalCollector::step(Mutator& mutator) {
  while (!marking()) advance(mutator, kWorkPerSlice);
  advance(mutator, kWorkPerStep);
  return marking();
}

void IncrementalCollector::advance(Mutator& self, std::uint64_t work) {
  self.thread_.safepoint();
  auto held = lock();
  if (phase_ == Phase::kSweeping) {
    if (!heap_.sweep(1 + work / (4 * kKiB))) phase_ = Phase::kIdle;
  } else if (marking() && has_work()) {
    mark(work);
  } else {
    held.unlock();
    marking() ? try_to_end_marking(self) : begin_marking(self);
  }
}

void IncrementalCollector::begin_marking(Mutator& self) {
  Coordinator coordinator(world_, &self.thread_);
  if (phase_ != Phase::kIdle) return;
  {
    const Pause pause(coordinator, "mark-start");
    const auto held = lock();
    ++cycle_;
    phase_ = Phase::kMarking;
    heap_.whiten_all();
    marked_bytes_ = 0;
    used_at_start_ = usage_.used_bytes;
    unscanned_globals_ = world_.globals().size();
    unscanned_stacks_ = world_.stacks().size();
    if (has("global-count-wraps")) unscanned_globals_ %= 65'536;
    if (has("stack-count-wraps")) unscanned_stacks_ %= 256;
    for (MutatorThread* thread : coordinator.threads()) {
      if (thread->stack == nullptr) continue;
      thread->stack->collector_word = stack_epoch();
      incremental_mutator_of(*thread)->grey_stack_ = thread->stack;
    }
    if (!has("due-is-no-root")) {
      for (const Finalization& due : due_) shade(due.object);
    }
    while (has("stacks-in-pause") && unscanned_stacks_ != 0) {
      scan_unclaimed_stack(world_.stacks()[--unscanned_stacks_]);
    }
    if (has("marks-in-pause")) {
      world_.for_each_root([&](void** slot) { shade(*slot); });
      mark(kAllWork);
    }
  }
  coordinator.handshake([&](MutatorThread& thread) {
    const auto held = lock();
    if (Mutator* mutator = incremental_mutator_of(thread)) mutator->flush();
  });
}

void IncrementalCollector::try_to_end_marking(Mutator& self) {
  Coordinator coordinator(world_, &self.thread_);
  if (!marking()) return;
  const auto flush = [&](MutatorThread& thread) {
    if (has("only-own-buffer-flushed") && &thread != &self.thread_) return;
    const auto held = lock();
    if (Mutator* mutator = incremental_mutator_of(thread)) mutator->flush();
  };
  if (const auto held = lock(); has("condemns-before-flush")) condemn_unreached();
  coordinator.handshake(flush);
  if (const auto held = lock(); has_work()) return;

  const Pause pause(coordinator, "mark-end", Pause::Place::kLater);
  if (!has("no-flush-in-pause")) {
    for (MutatorThread* thread : coordinator.threads()) flush(*thread);
  }
  const auto held = lock();
  if (has("no-recheck-in-pause")) grey_.clear();
  if (has_work()) return;
  settle_references();
  usage_.live_bytes = marked_bytes_;
  usage_.used_bytes = marked_bytes_ + usage_.used_bytes - used_at_start_;
  plan_next_cycle();
  heap_.begin_sweep();
  phase_ = Phase::kSweeping;
}

// Marking starts when half of the room is used, and the other half is its runway.
void IncrementalCollector::plan_next_cycle() {
  const std::uint64_t live_bytes = usage_.live_bytes;
  const std::uint64_t capacity_bytes = heap_.capacity_bytes();
  const unsigned percent = has("ignores-headroom") ? 200 : config_.headroom_percent;
  const std::uint64_t room_bytes = config_.heap_limit_bytes != 0
                                       ? capacity_bytes - std::min(capacity_bytes, live_bytes)
                                       : std::max(live_bytes, 4 * kMiB) * percent / 100;
  runway_bytes_ = room_bytes / 2 + 1;
  // When the heap is nearly full, no cycle is triggered: allocate chooses between a collection and
  // OutOfMemory.
  const bool nearly_full = config_.heap_limit_bytes != 0 && room_bytes < capacity_bytes / 8;
  trigger_bytes_ = nearly_full ? 2 * capacity_bytes : live_bytes + room_bytes / 2;
}

}  // namespace tare::conformance::collectors
