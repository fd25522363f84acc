// What an allocating thread does for the cycle: starts it, keeps it on schedule, and ends it.

#include "collectors/concurrent/concurrent_collector.h"
#include "runtime/probes/probes.h"

namespace tare {
namespace {

// An assist is about ten microseconds of marking. A shorter one would spend much of its time on
// taking work from the pool and putting it back.
constexpr std::uint64_t kAssistWork = 16 << 10;
// The slice of a thread that has to wait for the marking anyway.
constexpr std::uint64_t kWaitingWork = 64 << 10;
// The most work that one large allocation does. The rest stays due, for later allocations and the
// background threads.
constexpr std::uint64_t kMostOwedWork = 4 << 20;

}  // namespace

void ConcurrentCollector::Mutator::collect() {
  const std::uint64_t cycle = collector_.space_.cycles_begun() + 1;
  collector_.request_full_cycle();
  work_until_marked(cycle);
  sweep_until_ended(cycle);
}

bool ConcurrentCollector::Mutator::work_while_idle() noexcept {
  thread().safepoint();
  // This thread uses its own idle time, so a background thread on its CPU would only be in the way.
  thread().expect_to_run_soon();
  has_idled_ = true;
  const gc::MarkPool& pool = collector_.pool_;
  gc::Space& space = collector_.space_;
  if (marking_ && pool.drained())
    return collector_.try_end_marking(&thread(), marker_, When::kIfPrompt);
  if (space.idle() || collector_.background_.has_spare_cpus()) return false;
  if (!pool.has_work() && !space.has_pages_to_sweep()) return false;
  TARE_PROBE(gc__background__begin);
  if (marking_) {
    const gc::Ledger::BriefTimer timer(collector_.ledger_, gc::Ledger::kBackgroundMarkNs);
    marker_.mark(kAssistWork);
  } else {
    space.sweep_some();
  }
  TARE_PROBE(gc__background__end);
  return true;
}

void ConcurrentCollector::Mutator::pace(std::size_t bytes) {
  gc::Space& space = collector_.space_;
  gc::Pacer& pacer = collector_.pacer_;
  const std::uint64_t used_bytes = space.used_bytes() + bytes;
  if (!marking_ && used_bytes < collector_.trigger_bytes()) return;
  if (marking_) pacer.note_request(bytes);
  const gc::MarkPool& pool = collector_.pool_;
  if (marking_ && !pool.drained() && pool.work_done() >= pacer.work_due(used_bytes) &&
      !pacer.must_stall(used_bytes)) {
    return;
  }
  const gc::Ledger::Delay delay(collector_.ledger_);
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
  if (space.used_bytes() + bytes >= collector_.trigger_bytes()) {
    collector_.try_begin_cycle(&thread(),
                               used_bytes < pacer.goal_bytes() ? When::kIfPrompt : When::kNow);
  }
  if (marking_) pacer.note_request(bytes);
}

void ConcurrentCollector::Mutator::assist(std::size_t bytes) noexcept {
  const gc::Pacer& pacer = collector_.pacer_;
  const gc::MarkPool& pool = collector_.pool_;
  const gc::Space& space = collector_.space_;
  // The background may be behind because it shares this thread's CPU.
  if (collector_.background_.has_spare_cpus()) collector_.markers_.note_callers_cpu();
  // Small allocations add up their shares until they come to one assist.
  owed_work_ = std::min(owed_work_ + pacer.most_work_for(bytes, space.used_bytes()), kMostOwedWork);
  for (; owed_work_ >= kAssistWork; owed_work_ -= kAssistWork) {
    if (!marking_ || pool.work_done() >= pacer.work_due(space.used_bytes() + bytes) ||
        !mark(kAssistWork)) {
      owed_work_ = 0;
      break;
    }
    thread().safepoint();
  }
  if (marking_ && pool.drained()) collector_.try_end_marking(&thread(), marker_, When::kIfPrompt);
}

bool ConcurrentCollector::Mutator::mark(std::uint64_t budget) noexcept {
  if (!collector_.pool_.has_work()) return false;
  TARE_PROBE(gc__assist__begin, thread().task());
  const gc::Ledger::BriefTimer timer(collector_.ledger_, gc::Ledger::kAssistNs);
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
    } else if (mark(kWaitingWork)) {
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
