#include "collectors/stw/stw_collector.h"

#include <limits>

#include "collectors/heap/machine.h"
#include "runtime/probes/probes.h"

namespace tare {
namespace {

constexpr std::uint64_t kUnbounded = std::numeric_limits<std::uint64_t>::max();
// The marking that the leader does before it wakes helpers: about as long as it takes to wake one.
constexpr std::uint64_t kWorkAlone = 128 << 10;

}  // namespace

StwCollector::StwCollector(World& world, const CollectorConfig& config)
    : Core(world, config), leader_(pool_) {
  set_goal(0);
  start_threads(
      std::min(gc::most_cpus(config), gc::kMostMarkers) - 1, [this] { help(); },
      [this] { try_to_mark(nullptr, space_.cycles_begun()); });
}

void StwCollector::try_to_mark(MutatorThread* self, std::uint64_t begun) noexcept {
  Coordinator coordinator(world_, self);
  if (space_.cycles_begun() != begun || !space_.idle()) return;
  stop_and_mark(coordinator);
  scavenger_.follow_goal(goal_bytes_);
}

void StwCollector::stop_and_mark(Coordinator& coordinator) noexcept {
  const gc::Ledger::Timer timer(ledger_, gc::Ledger::kPauseNs);
  TARE_PROBE(gc__begin);
  Pause pause(coordinator, "full");
  TARE_PROBE(gc__stop_the_world);
  for (MutatorThread* thread : coordinator.threads()) {
    if (gc::Allocator* allocator = gc::Allocator::of(*thread)) allocator->drop_spans();
  }
  HeapUsage heap = space_.usage();
  verify();
  space_.begin_marking();
  pool_.begin();
  do {
    lead();
    verify();
  } while (pool_.begin_next_stage());
  heap.live_bytes = pool_.marked_bytes();
  pause.note_heap(heap);
  set_goal(heap.live_bytes);
  space_.begin_sweeping(heap.live_bytes);
}

void StwCollector::lead() noexcept {
  leader_.mark(kWorkAlone);
  if (!pool_.drained() && markers_.count() != 0) markers_.call();
  mark_until_drained(leader_);
}

// A helper that wakes late holds no work, so the pause doesn't wait for it.
void StwCollector::mark_until_drained(gc::Marker& marker) noexcept {
  while (!pool_.drained()) {
    if (marker.mark(kUnbounded) == 0) pool_.await_change();
  }
}

void StwCollector::help() noexcept {
  gc::Marker marker(pool_);
  for (;;) {
    const std::uint32_t calls = markers_.calls();
    if (markers_.stopping()) return;
    {
      const gc::HelperThreads::Working working(markers_);
      const gc::Ledger::Timer timer(ledger_, gc::Ledger::kPauseNs);
      mark_until_drained(marker);
    }
    markers_.await_call(calls);
  }
}

// Under a limit, only a full heap starts a cycle.
void StwCollector::set_goal(std::uint64_t live_bytes) noexcept {
  goal_bytes_ = live_bytes + headroom_bytes(live_bytes);
}

void StwCollector::Mutator::collect() {
  const std::uint64_t cycle = collector_.space_.cycles_begun() + 1;
  mark_next_cycle();
  sweep_until_ended(cycle);
}

void StwCollector::Mutator::pace(std::size_t bytes) {
  if (collector_.space_.used_bytes() + bytes > collector_.goal_bytes_) mark_next_cycle();
}

void StwCollector::Mutator::mark_next_cycle() {
  const gc::Space& space = collector_.space_;
  const std::uint64_t begun = space.cycles_begun();
  sweep_until_ended(begun);
  if (space.cycles_begun() == begun) collector_.try_to_mark(&thread(), begun);
}

}  // namespace tare
