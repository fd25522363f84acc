#include "collectors/concurrent/background.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <tuple>

#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/heap/cpu_avoider.h"
#include "collectors/heap/machine.h"
#include "runtime/probes/probes.h"

namespace tare::gc {
namespace {

// The length of a slice of background work. If every CPU has a mutator, one stalls for this long.
constexpr std::uint64_t kSliceNs = 250'000;
constexpr std::uint64_t kWorkBetweenClockReads = 128 << 10;
// How long a background thread leaves it to the mutators to end marking. A mutator can pause the
// world without waking another thread.
constexpr std::uint64_t kGraceNs = 2'000'000;
constexpr std::uint64_t kPollNs = 200'000;
// With a CPU to itself, a thread spins this long for the mutators before it rests.
constexpr std::uint64_t kSpinNs = 50'000;
// How often a thread that has no CPU to itself looks at the cycle.
constexpr std::uint64_t kLookNs = 4'000'000;

// From Linux 6.12, a thread that asks for a short time slice takes the CPU when it wakes, if it has
// not had more than its share. Earlier kernels ignore the slice, and favour threads that sleep.
void preempt_on_waking() noexcept {
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t runtime_ns, deadline_ns, period_ns;
  } const sched_attr{.size = sizeof sched_attr,
                     .policy = SCHED_OTHER,
                     .nice = getpriority(PRIO_PROCESS, 0),
                     .runtime_ns = 2 * kSliceNs};
  syscall(SYS_sched_setattr, 0, &sched_attr, 0);
}

}  // namespace

Background::Background(ConcurrentCollector& collector, unsigned cpus, bool preempts) noexcept
    : collector_(collector),
      cpus_(cpus),
      thread_count_(std::min((cpus + 3) / 4, kMostMarkers)),
      rest_per_work_(std::max(4.0 * thread_count_ / cpus - 1, 0.0)),
      preempts_(preempts) {}

void Background::join_cycle(std::uint64_t cycle) noexcept {
  count_busy_cpus();
  joined_cycle_.store(cycle, std::memory_order_relaxed);
  collector_.markers_.call();
}

void Background::run() noexcept {
  become_background_thread("tare-gc");
  if (preempts_) preempt_on_waking();
  const HelperThreads& threads = collector_.markers_;
  const unsigned index = threads_started_.fetch_add(1, std::memory_order_relaxed) % thread_count_;
  Marker marker(collector_.pool_);
  CpuAvoider avoider;
  std::uint64_t counted_ns = thread_cpu_ns();
  std::uint64_t due_ns = 0;  // When the next slice should start. 0 between markings.
  for (;;) {
    const std::uint32_t calls = threads.calls();
    if (threads.stopping()) return;
    const std::uint64_t cycle = joined_cycle_.load(std::memory_order_relaxed);
    if (collector_.space_.cycles_ended() >= cycle) {
      threads.await_call(calls);
      due_ns = 0;
      continue;
    }
    count_busy_cpus();
    const bool has_cpu = !preempts_ && busy_cpus() + index < cpus_;
    avoider.avoid(has_cpu ? threads.callers_cpu() : CpuAvoider::kNone);
    if (!preempts_ && !has_cpu && others_make_progress()) continue;
    const bool worked = work_a_slice(marker);
    if (!worked) await_work(marker, cycle);
    if (!preempts_) continue;

    const std::uint64_t spent_ns = thread_cpu_ns() - counted_ns;
    counted_ns += spent_ns;
    if (!worked) {
      // Time spent waiting for work that an assist holds is made up later in the marking.
      if (!collector_.marking()) due_ns = 0;
      continue;
    }
    // The thread makes up for starting late by resting less.
    const auto rest_ns = static_cast<std::uint64_t>(static_cast<double>(spent_ns) * rest_per_work_);
    const std::uint64_t now_ns = monotonic_ns();
    due_ns = (due_ns != 0 ? due_ns + spent_ns : now_ns) + rest_ns;
    threads.rest(due_ns - std::min(due_ns, now_ns));
  }
}

void Background::count_busy_cpus() noexcept {
  if (const std::optional<std::size_t> running = collector_.world_.running_threads()) {
    busy_cpus_.store(static_cast<unsigned>(std::min<std::size_t>(*running, cpus_)),
                     std::memory_order_relaxed);
  }
}

bool Background::others_make_progress() noexcept {
  const auto progress = [&] {
    return std::tuple(collector_.space_.cycles_begun(), collector_.pool_.work_done(),
                      collector_.space_.unswept_pages());
  };
  const auto before = progress();
  return !collector_.markers_.rest(kLookNs) || progress() != before;
}

void Background::await_work(Marker& marker, std::uint64_t cycle) noexcept {
  const HelperThreads& threads = collector_.markers_;
  MarkPool& pool = collector_.pool_;
  const Space& space = collector_.space_;
  if (!preempts_ && has_spare_cpus()) {
    for (const std::uint64_t end_ns = monotonic_ns() + kSpinNs; monotonic_ns() < end_ns;
         cpu_relax()) {
      if (pool.has_work() || space.has_pages_to_sweep() || space.cycles_ended() >= cycle) return;
    }
  }
  if (collector_.marking() && pool.drained()) {
    for (std::uint64_t rested_ns = 0; rested_ns < kGraceNs; rested_ns += kPollNs) {
      if (!threads.rest(kPollNs) || !collector_.marking() || !pool.drained()) return;
    }
    if (space.cycles_begun() == cycle)
      collector_.try_end_marking(nullptr, marker, ConcurrentCollector::When::kIfPrompt);
  } else if (preempts_ && collector_.marking()) {
    // An assist holds all the work. Polling would seldom find it put down between two assists.
    const HelperThreads::Working working(collector_.markers_);
    pool.await_change();
  } else {
    threads.rest(kPollNs);
  }
}

bool Background::work_a_slice(Marker& marker) noexcept {
  if (!collector_.pool_.has_work() && !collector_.space_.has_pages_to_sweep()) return false;
  const HelperThreads::Working working(collector_.markers_);
  TARE_PROBE(gc__background__begin);
  const std::uint64_t deadline_ns = monotonic_ns() + kSliceNs;
  const auto in_time = [&] { return monotonic_ns() < deadline_ns; };
  if (collector_.pool_.has_work()) {
    const Ledger::Timer timer(collector_.ledger_, Ledger::kBackgroundMarkNs);
    while (marker.mark(kWorkBetweenClockReads) != 0 && in_time()) {
    }
  }
  while (in_time() && collector_.space_.sweep_some()) {
  }
  TARE_PROBE(gc__background__end);
  return true;
}

}  // namespace tare::gc
