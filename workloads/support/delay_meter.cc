#include "workloads/support/delay_meter.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/base/clock.h"
#include "workloads/support/gap_log.h"

namespace tare {
namespace {

// The most that the kernel's periodic timer interrupt is held to explain.
constexpr double kLongestInterruptNs = 100'000;

constexpr std::array kTimedProbes{Probe::gc__pause__begin,       Probe::gc__pause__end,
                                  Probe::gc__assist__begin,      Probe::gc__assist__end,
                                  Probe::gc__lazy__sweep__begin, Probe::gc__lazy__sweep__end,
                                  Probe::gc__stall__begin,       Probe::gc__stall__end};

// How long the world has been paused in all, in one word so that a reader needs no lock. It is
// twice that time or, during a pause, 1 plus twice what to add to the clock to get it. Pauses don't
// overlap, so there is one writer at a time.
std::atomic<std::uint64_t> pause_word{0};

std::uint64_t total_paused_ns(std::uint64_t now_ns) noexcept {
  const std::uint64_t word = pause_word.load(std::memory_order_relaxed);
  return (word + (word % 2 != 0 ? 2 * now_ns : 0)) / 2;
}

void note_pause(bool begins) noexcept {
  const std::uint64_t now_ns = monotonic_ns();
  const std::uint64_t total_ns = total_paused_ns(now_ns);
  pause_word.store(begins ? 2 * (total_ns - now_ns) + 1 : 2 * total_ns, std::memory_order_relaxed);
}

// The collector's work on this thread since its last clock read. Where spans nest, as assists do in
// an allocation stall, the outermost gets the time.
struct CollectorWork {
  void begin() noexcept {
    if (depth++ == 0) since_ns = monotonic_ns();
  }
  void end(Cause cause) noexcept {
    if (depth == 0) return;  // The span began before the timing did.
    if (--depth != 0) return;
    times[cause] += static_cast<double>(monotonic_ns() - since_ns);
    any = true;
  }

  unsigned depth = 0;
  bool any = false;
  std::uint64_t since_ns = 0;
  CauseTimes times;
};
constinit thread_local CollectorWork collector_work;

void on_probe(void* /*unused*/, const ProbeHit& hit) noexcept {
  switch (hit.probe) {
    case Probe::gc__pause__begin:
    case Probe::gc__pause__end:
      return note_pause(hit.probe == Probe::gc__pause__begin);
    case Probe::gc__assist__begin:
    case Probe::gc__lazy__sweep__begin:
    case Probe::gc__stall__begin:
      return collector_work.begin();
    case Probe::gc__assist__end:
      return collector_work.end(Cause::kAssist);
    case Probe::gc__lazy__sweep__end:
      return collector_work.end(Cause::kSweep);
    case Probe::gc__stall__end:
      return collector_work.end(Cause::kAllocationStall);
    default:
      return;
  }
}

// Gives each cause what it claims of a stretch, until none is left. So where two claims cover the
// same time, the first to be made wins.
class Claims {
 public:
  explicit Claims(DelayLog::Stretch& stretch) noexcept
      : times_(stretch.times), left_ns_(static_cast<double>(stretch.end_ns - stretch.start_ns)) {}

  void claim(Cause cause, double ns) noexcept {
    ns = std::min(ns, left_ns_);
    times_[cause] += ns;
    left_ns_ -= ns;
  }
  void claim_rest(Cause cause) noexcept { claim(cause, left_ns_); }
  double left_ns() const noexcept { return left_ns_; }

 private:
  CauseTimes& times_;
  double left_ns_;
};

}  // namespace

DelayProbes::DelayProbes() : attachment_(on_probe, nullptr, kTimedProbes) {
  note_pause(false);  // The last one may have been destroyed during a pause.
}

void DelayMeter::end_gap(std::uint64_t start_ns, std::uint64_t now_ns, const OffCpu& off_cpu,
                         DelayLog& log) noexcept {
  const double paused_ns = take_paused_ns(now_ns);
  const bool was_interrupted = take_timer_interrupt();
  const bool is_stall = now_ns - start_ns > kLongestWorkNs;
  if (!is_stall && !collector_work.any && paused_ns == 0) return;

  DelayLog::Stretch stretch{.start_ns = start_ns, .end_ns = now_ns, .is_stall = is_stall};
  Claims claims(stretch);
  claims.claim(Cause::kMachine, static_cast<double>(off_cpu.machine_ns));
  claims.claim(Cause::kPause, paused_ns);
  claims.claim(off_cpu.was_preempted ? Cause::kScheduler : Cause::kMachine,
               static_cast<double>(off_cpu.other_ns));
  CauseTimes work = std::exchange(collector_work, {}).times;
  for (const Cause cause : {Cause::kAllocationStall, Cause::kAssist, Cause::kSweep}) {
    claims.claim(cause, work[cause]);
  }
  if (is_stall) {
    if (off_cpu.faulted) claims.claim_rest(Cause::kPageFault);
    if (was_interrupted && claims.left_ns() <= kLongestInterruptNs) {
      claims.claim_rest(Cause::kMachine);
    }
    // Switching to another thread and back takes some of this one's own CPU time.
    if (off_cpu.was_preempted && claims.left_ns() <= kLongestWorkNs) {
      claims.claim_rest(Cause::kScheduler);
    }
    claims.claim_rest(Cause::kUnknown);
  }
  log.add(stretch);
}

void DelayMeter::end_rest(std::uint64_t due_ns, std::uint64_t now_ns, DelayLog& log) noexcept {
  const std::uint64_t start_ns = std::max(due_ns, read_ns_);
  const bool is_first_read = read_ns_ == 0;
  const double paused_ns = take_paused_ns(now_ns);
  const bool was_interrupted = take_timer_interrupt();
  if (collector_work.any) collector_work = {};
  if (due_ns == 0 || is_first_read || now_ns <= start_ns + kLongestWorkNs) return;
  DelayLog::Stretch stretch{.start_ns = start_ns, .end_ns = now_ns, .is_stall = true};
  Claims claims(stretch);
  claims.claim(Cause::kPause, paused_ns);
  if (was_interrupted && claims.left_ns() <= kLongestInterruptNs) {
    claims.claim_rest(Cause::kMachine);
  }
  claims.claim_rest(Cause::kScheduler);
  log.add(stretch);
}

double DelayMeter::take_paused_ns(std::uint64_t now_ns) noexcept {
  read_ns_ = now_ns;
  // A pause may have begun since `now_ns`, which makes the total seem to have fallen.
  const auto grown_ns = static_cast<std::int64_t>((total_paused_ns(now_ns) - paused_ns_) * 2) / 2;
  if (grown_ns <= 0) return 0;
  paused_ns_ += static_cast<std::uint64_t>(grown_ns);
  return static_cast<double>(grown_ns);
}

// The coarse clock moves on only in that interrupt, which comes to every busy CPU at once.
bool DelayMeter::take_timer_interrupt() noexcept {
  const std::uint64_t coarse_ns = read_clock_ns(CLOCK_MONOTONIC_COARSE);
  return std::exchange(coarse_ns_, coarse_ns) != coarse_ns;
}

}  // namespace tare
