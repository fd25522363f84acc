#include "collectors/concurrent/background.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collectors/concurrent/concurrent_collector.h"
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
  joined_cycle_.store(cycle, std::memory_order_relaxed);
  collector_.markers_.call();
}

void Background::run() noexcept {
  become_background_thread("tare-gc");
  if (preempts_) preempt_on_waking();
  const HelperThreads& threads = collector_.markers_;
  Marker marker(collector_.pool_);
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
    const bool worked = work_a_slice(marker);
    const std::uint64_t spent_ns = thread_cpu_ns() - counted_ns;
    counted_ns += spent_ns;
    // Time spent waiting for work that an assist holds is made up later in the marking.
    if (!worked && !collector_.marking()) due_ns = 0;
    if (worked) {
      if (rest_per_work_ > 0 && !preempts_ && has_idle_cpus()) continue;
      const auto rest_ns =
          static_cast<std::uint64_t>(static_cast<double>(spent_ns) * rest_per_work_);
      // A marker that preempts makes up for starting late by resting less.
      const std::uint64_t now_ns = monotonic_ns();
      due_ns = (preempts_ && due_ns != 0 ? due_ns + spent_ns : now_ns) + rest_ns;
      threads.rest(due_ns - std::min(due_ns, now_ns));
    } else if (collector_.marking() && collector_.pool_.drained()) {
      threads.rest(kGraceNs);
      if (collector_.space_.cycles_begun() == cycle) collector_.try_end_marking(nullptr, marker);
    } else if (preempts_ && collector_.marking()) {
      // An assist holds all the work. Polling would seldom find it put down between two assists.
      const HelperThreads::Working working(collector_.markers_);
      collector_.pool_.await_change();
    } else {
      threads.rest(kPollNs);
    }
  }
}

bool Background::has_idle_cpus() const noexcept {
  return collector_.world_.running_threads().value_or(cpus_) + thread_count_ <= cpus_;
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
