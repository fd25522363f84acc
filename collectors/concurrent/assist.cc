// What an allocating thread does for the cycle: starts it, keeps it on schedule, and ends it.

#include "collectors/concurrent/concurrent_collector.h"
#include "runtime/probes/probes.h"

namespace tare {
namespace {

// An assist is some tens of microseconds of marking, and more only when the headroom is so small
// that such assists would fall behind.
constexpr std::uint64_t kAssistWork = 64 << 10;
constexpr std::uint64_t kMostAssistWork = 1 << 20;
// The most work that one large allocation does. The rest stays due, for later allocations and the
// background threads.
constexpr std::uint64_t kMostOwedWork = 4 * kMostAssistWork;

}  // namespace

void ConcurrentCollector::Mutator::collect() {
  const std::uint64_t cycle = collector_.space_.cycles_begun() + 1;
  work_until_marked(cycle);
  sweep_until_ended(cycle);
}

void ConcurrentCollector::Mutator::pace(std::size_t bytes) {
  gc::Space& space = collector_.space_;
  gc::Pacer& pacer = collector_.pacer_;
  const std::uint64_t used_bytes = space.used_bytes() + bytes;
  if (!marking_ && used_bytes < pacer.trigger_bytes()) return;
  const gc::Ledger::Delay delay(collector_.ledger_);
  if (marking_) pacer.note_request(bytes);
  if (pacer.must_stall(used_bytes) && !space.idle()) {
    collector_.ledger_.add(gc::Ledger::kStalls, 1);
    const Stall stall;
    if (marking_) return work_until_marked(space.cycles_begun());
    return sweep_until_ended(space.cycles_begun());
  }
  if (marking_) return assist(bytes);
  // First helps to finish the last cycle's sweep, also in proportion to the allocation.
  for (std::size_t paid = 0; paid < bytes && sweep_some(); paid += kRunBytes) {
    thread().safepoint();
  }
  if (space.used_bytes() + bytes >= pacer.trigger_bytes()) collector_.try_begin_cycle(&thread());
  if (marking_) pacer.note_request(bytes);
}

void ConcurrentCollector::Mutator::assist(std::size_t bytes) noexcept {
  const gc::Pacer& pacer = collector_.pacer_;
  const gc::MarkPool& pool = collector_.pool_;
  flush();
  // An allocation does at most twice its share of the work, however far behind the cycle is.
  std::uint64_t owed =
      std::min(static_cast<std::uint64_t>(2 * pacer.work_per_byte() * static_cast<double>(bytes)),
               kMostOwedWork);
  const std::uint64_t slice =
      std::clamp(static_cast<std::uint64_t>(2 * pacer.work_per_byte() * kRunBytes), kAssistWork,
                 kMostAssistWork);
  while (marking_ && pool.has_work() &&
         pool.work_done() < pacer.work_due(collector_.space_.used_bytes() + bytes)) {
    mark(slice);
    thread().safepoint();
    if (owed <= slice) break;
    owed -= slice;
  }
  if (marking_ && pool.drained()) collector_.try_end_marking(&thread(), marker_);
}

bool ConcurrentCollector::Mutator::mark(std::uint64_t budget) noexcept {
  if (!collector_.pool_.has_work()) return false;
  TARE_PROBE(gc__assist__begin, thread().task());
  const gc::Ledger::Timer timer(collector_.ledger_, gc::Ledger::kAssistNs);
  const std::uint64_t work = marker_.mark(budget);
  TARE_PROBE(gc__assist__end, thread().task(), work);
  collector_.assist_work_.fetch_add(work, std::memory_order_relaxed);
  return work != 0;
}

bool ConcurrentCollector::Mutator::finish_marking_for_room(std::size_t bytes) {
  const gc::Space& space = collector_.space_;
  collector_.ledger_.add(gc::Ledger::kStalls, 1);
  collector_.pacer_.note_full(space.used_bytes() + bytes);
  if (!marking_) return false;
  work_until_marked(space.cycles_begun());
  return true;
}

void ConcurrentCollector::Mutator::work_until_marked(std::uint64_t cycle) noexcept {
  const gc::Space& space = collector_.space_;
  gc::MarkPool& pool = collector_.pool_;
  const auto await_other_thread = [&] {
    const BlockingRegion waiting(thread());
    gc::await_briefly([&] { return !collector_.changing_phase_.load(std::memory_order_relaxed); });
  };
  for (;;) {
    thread().safepoint();
    if (space.cycles_marked() >= cycle) return;
    if (space.sweeping()) {
      help_sweep();
    } else if (!marking_) {
      if (!collector_.try_begin_cycle(&thread())) await_other_thread();
    } else if (mark(kAssistWork)) {
      continue;
    } else if (pool.drained()) {
      if (!collector_.try_end_marking(&thread(), marker_)) await_other_thread();
    } else {
      const BlockingRegion waiting(thread());
      pool.await_change();
    }
  }
}

}  // namespace tare
