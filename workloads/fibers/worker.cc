#include "workloads/fibers/worker.h"

#include <sys/prctl.h>

#include <array>

#include "runtime/base/clock.h"
#include "runtime/probes/probes.h"
#include "workloads/fibers/scheduler.h"

namespace tare::fibers {
namespace {

// Fibers that keep waking one another share the run-next slot, and would starve the ring. A busy
// ring would starve the shared queue. These two limits prevent that.
constexpr std::uint32_t kLongestRunNextStreak = 64;
// A prime, so as not to fall into step with a workload.
constexpr std::uint32_t kTurnsPerSharedTurn = 61;
// Reading the clock costs about as much as a switch.
constexpr std::uint32_t kSwitchesPerTimerCheck = 8;
// A poll that finds nothing costs a few hundred nanoseconds.
constexpr std::uint64_t kBusyPollPeriodNs = 100'000;
// A thread can't sleep and wake up sooner than this, so a worker spins for a nearer timer.
constexpr std::uint64_t kShortestSleepNs = 20'000;
// Together, a search of about as long as a futex takes to wake a thread.
constexpr int kSearchRounds = 8;
constexpr int kPausesPerRound = 128;

void pause_for_a_round() noexcept {
  for (int turn = 0; turn < kPausesPerRound; ++turn) cpu_relax();
}

// The kernel otherwise lets this thread's timed sleeps run 50 microseconds over.
class ExactSleeps {
 public:
  ExactSleeps() noexcept { prctl(PR_SET_TIMERSLACK, 1UL); }
  ~ExactSleeps() { prctl(PR_SET_TIMERSLACK, static_cast<unsigned long>(slack_ns_)); }
  ExactSleeps(const ExactSleeps&) = delete;
  ExactSleeps& operator=(const ExactSleeps&) = delete;

 private:
  const int slack_ns_ = prctl(PR_GET_TIMERSLACK);
};

}  // namespace

Worker::Worker(Scheduler& scheduler, std::size_t index) noexcept
    : queue_(scheduler.shared_queue()),
      scheduler_(scheduler),
      index_(index),
      random_(0, index),
      sleeper_{index} {}

void Worker::work(MutatorThread& thread, void* attachment) noexcept {
  thread_ = &thread;
  attachment_ = attachment;
  context_.adopt_thread();
  const ExactSleeps exact_sleeps;
  IdleWorkers& idle = scheduler_.idle_workers();
  while (!scheduler_.stopping()) {
    thread.safepoint();
    if (switches_.load(std::memory_order_relaxed) % kSwitchesPerTimerCheck == 0) {
      queue_due_timers();
      poll_if_overdue();
    }
    FiberCore* fiber = take_nearby();
    if (fiber == nullptr) fiber = search();
    if (fiber == nullptr) return;
    TARE_PROBE(rt__taskq__get, index_, fiber->task_);
    // The fiber may run for long, so wake an idle worker if any fiber, timer or descriptor is
    // unattended.
    if (idle.would_wake() &&
        (idle.timer_unwatched() || idle.poller_unwatched() || scheduler_.has_work()))
      idle.wake();
    resume(*fiber);
  }
}

void Worker::resume(FiberCore& fiber) noexcept {
  const auto has_left = [&fiber] { return !fiber.on_worker_.load(std::memory_order_acquire); };
  if (!has_left()) [[unlikely]]
    wait_briefly(has_left);
  fiber.on_worker_.store(true, std::memory_order_relaxed);
  fiber.worker_ = this;
  last_task_ = fiber.task_;
  fiber.stop_ = FiberCore::Stop::kParked;
  switches_.store(switches_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);

  TARE_PROBE(rt__run__task, fiber.task_);
  fiber.enter_thread(attachment_);
  context_.run(fiber.context_);
  TARE_PROBE(rt__pause__task, fiber.task_);

  const FiberCore::Stop stop = fiber.stop_;
  // After this store, another worker may run a parked fiber.
  fiber.on_worker_.store(false, std::memory_order_release);
  if (stop == FiberCore::Stop::kFinished) {
    scheduler_.retire(fiber);
  } else if (stop == FiberCore::Stop::kYielded && !scheduler_.stopping()) {
    TARE_PROBE(rt__taskq__insert, index_, fiber.task_);
    scheduler_.shared_queue().push(std::array{&fiber});
    queue_due_timers();  // A fiber that yields has usually run for a while.
  }
}

void Worker::run_next(FiberCore& fiber) noexcept {
  // Once the scheduler is stopping, the queues are abandoned, and may name fibers that are gone.
  if (scheduler_.stopping()) [[unlikely]]
    return;
  static constexpr auto kPush = [](Worker& self, FiberCore& next) __attribute__((always_inline)) {
    self.queue_.push_next(next);
    if (self.scheduler_.idle_workers().would_wake()) self.scheduler_.idle_workers().wake();
  };
  // The probe has a path of its own. Otherwise every call would save `fiber` across it, which costs
  // five instructions.
  const auto probe_and_push = [](Worker& self, FiberCore& next) __attribute__((cold, noinline)) {
    TARE_PROBE(rt__taskq__insert, self.index_, next.task_);
    kPush(self, next);
  };
  if (probe_sites::is_raised(tare_rt__taskq__insert_semaphore)) [[unlikely]]
    return probe_and_push(*this, fiber);
  kPush(*this, fiber);
}

FiberCore* Worker::take_nearby() noexcept {
  if (++run_next_streak_ <= kLongestRunNextStreak) {
    if (FiberCore* fiber = queue_.pop_next()) return fiber;
  }
  run_next_streak_ = 0;
  if (++queue_turns_ % kTurnsPerSharedTurn == 0) {
    if (FiberCore* fiber = take_shared(1)) return fiber;
  }
  if (FiberCore* fiber = queue_.pop()) return fiber;
  if (FiberCore* fiber = take_shared(RunQueue::kCapacity / 8)) return fiber;
  return queue_.pop_next();
}

FiberCore* Worker::take_shared(std::size_t most) noexcept {
  std::array<FiberCore*, RunQueue::kCapacity / 2> batch;
  const std::span room = std::span(batch).first(most);
  return keep_rest(room.first(scheduler_.shared_queue().pop(room, scheduler_.workers().size())));
}

// Returns null only when the scheduler is stopping.
FiberCore* Worker::search() noexcept {
  const auto& workers = scheduler_.workers();
  const auto count = static_cast<std::uint32_t>(workers.size());
  scheduler_.idle_workers().start_searching();
  FiberCore* fiber = nullptr;
  for (int round = 1; !scheduler_.stopping(); ++round) {
    thread_->safepoint();
    queue_due_timers();
    fiber = take_nearby();
    if (fiber == nullptr && scheduler_.idle_workers().poller_unwatched()) {
      poll();
      fiber = take_nearby();
    }
    const std::uint32_t first = random_.below(count);
    for (std::uint32_t step = 0; step < count && fiber == nullptr; ++step) {
      fiber = steal_from(*workers[(first + step) % count]);
    }
    if (fiber != nullptr) break;
    scheduler_.report_idle();
    if (scheduler_.work_while_idle(attachment_)) {
      round = 0;
    } else if (timer_imminent()) {
      cpu_relax();
    } else if (count > 1 && round < kSearchRounds) {
      pause_for_a_round();
    } else {
      sleep();
      round = 0;
    }
  }
  scheduler_.idle_workers().stop_searching();
  return fiber;
}

FiberCore* Worker::steal_from(Worker& victim) noexcept {
  std::array<FiberCore*, RunQueue::kCapacity / 2> batch;
  if (FiberCore* fiber = keep_rest(std::span(batch).first(victim.queue_.pop_half(batch)))) {
    return fiber;
  }
  if (!victim.queue_.has_next()) return nullptr;
  // The fiber that woke the run-next fiber is probably about to park, and then the victim should
  // run it. So steal it only if the victim doesn't switch soon.
  const std::uint32_t switches = victim.switches_.load(std::memory_order_relaxed);
  pause_for_a_round();
  if (victim.switches_.load(std::memory_order_relaxed) != switches) return nullptr;
  return victim.queue_.pop_next();
}

// Returns the first of `fibers`, if any, and queues the others.
FiberCore* Worker::keep_rest(std::span<FiberCore* const> fibers) noexcept {
  if (fibers.empty()) return nullptr;
  for (FiberCore* fiber : fibers.subspan(1)) queue_.push(*fiber);
  return fibers.front();
}

void Worker::queue_due_timers() noexcept {
  Timers& timers = scheduler_.timers();
  if (timers.earliest_ns() == kForever) return;
  const std::uint64_t now_ns = monotonic_ns();
  if (now_ns < timers.earliest_ns()) return;
  std::array<FiberCore*, 32> due;  // Few enough not to delay a pause.
  // If the ring is half full, the backlog stays in the timer heap, in order. A full ring would
  // spill its oldest fibers to the back of the shared queue.
  const std::span room = std::span(due).first(queue_.half_full() ? 1 : due.size());
  for (FiberCore* fiber : room.first(timers.claim_due(now_ns, room))) enqueue(*fiber);
}

bool Worker::timer_imminent() const noexcept {
  const std::uint64_t earliest_ns = scheduler_.timers().earliest_ns();
  return earliest_ns != kForever && earliest_ns < monotonic_ns() + kShortestSleepNs;
}

void Worker::poll_if_overdue() noexcept {
  if (!scheduler_.idle_workers().poller_unwatched()) return;
  // If the ring is half full, poll less often, which leaves the backlog in the kernel for a while.
  const std::uint64_t period_ns = kBusyPollPeriodNs * (queue_.half_full() ? 16 : 1);
  if (monotonic_ns() - polled_ns_ >= period_ns) poll();
}

void Worker::poll() noexcept {
  TARE_PROBE(rt__start__process__events, last_task_);
  Poller::Events events;
  scheduler_.poller().poll(events);
  queue_ready(events);
}

void Worker::queue_ready(const Poller::Events& events) noexcept {
  Poller::claim(events, [this](FiberCore& fiber) { enqueue(fiber); });
  polled_ns_ = monotonic_ns();
  TARE_PROBE(rt__finish__process__events, last_task_);
}

void Worker::enqueue(FiberCore& fiber) noexcept {
  TARE_PROBE(rt__taskq__insert, index_, fiber.task_);
  queue_.push(fiber);
}

void Worker::sleep() noexcept {
  IdleWorkers& idle = scheduler_.idle_workers();
  TARE_PROBE(rt__sleep__check__sleep, index_);
  queue_due_timers();  // Some may have come due during the last round of the search.
  if (has_work()) {
    TARE_PROBE(rt__sleep__check__task__wake, index_);
    return;
  }
  if (!idle.enter(sleeper_)) scheduler_.fail_with_deadlock();
  Poller::Events events;
  if (scheduler_.has_work()) {
    TARE_PROBE(rt__sleep__check__taskq__wake, index_);
  } else if (!scheduler_.stopping()) {
    const BlockingRegion asleep(*thread_);
    idle.sleep(sleeper_, events);
    if (events.count != 0) {
      TARE_PROBE(rt__sleep__check__uv__wake, index_);
    } else if (sleeper_.woken.load(std::memory_order_relaxed) == 0) {
      TARE_PROBE(rt__sleep__check__wakeup, index_);
    }
  }
  idle.leave(sleeper_);
  if (events.count == 0) return;
  TARE_PROBE(rt__start__process__events, last_task_);
  queue_ready(events);
}

}  // namespace tare::fibers
