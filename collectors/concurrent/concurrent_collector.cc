#include "collectors/concurrent/concurrent_collector.h"

#include <limits>

#include "collectors/heap/machine.h"
#include "runtime/probes/probes.h"

namespace tare {
namespace {

// How much of the work from the last flush "mark-end" may do in the pause, to save another attempt.
constexpr std::uint64_t kMostWorkInPause = 4 << 10;
constexpr std::uint64_t kWorkPerStep = 256;

// Lets one thread change the phase while the others go on, instead of queueing for the Coordinator.
class PhaseChange {
 public:
  explicit PhaseChange(std::atomic<bool>& taken) noexcept
      : taken_(taken), mine_(!taken.exchange(true, std::memory_order_acquire)) {}
  ~PhaseChange() {
    if (mine_) taken_.store(false, std::memory_order_release);
  }
  PhaseChange(const PhaseChange&) = delete;
  PhaseChange& operator=(const PhaseChange&) = delete;

  bool mine() const noexcept { return mine_; }

 private:
  std::atomic<bool>& taken_;
  const bool mine_;
};

}  // namespace

std::vector<Parameter> ConcurrentCollector::parameters() {
  std::vector<Parameter> parameters = Core::parameters();
  parameters.push_back({.name = "barrier",
                        .help = "hybrid, or insertion: Go 1.5's, which rescans stacks in a pause",
                        .value = "hybrid"});
  parameters.push_back(
      {.name = "marker",
       .help =
           "yielding, or quarter: Go's, which takes a quarter of the CPUs even from the program",
       .value = "yielding"});
  return parameters;
}

ConcurrentCollector::ConcurrentCollector(World& world, const CollectorConfig& config)
    : Core(world, config),
      insertion_barrier_(config.settings.has("barrier") &&
                         config.settings.choice("barrier", {"hybrid", "insertion"}) == 1),
      pacer_(space_.capacity_bytes(), headroom_bytes(0)),
      background_(*this, gc::most_cpus(config),
                  config.settings.has("marker") &&
                      config.settings.choice("marker", {"yielding", "quarter"}) == 1) {
  ledger_.report_delays();
  start_threads(
      background_.thread_count(), [this] { background_.run(); },
      [this] { try_begin_cycle(nullptr); });
}

// Flushes every barrier buffer, since the child will lack the threads that own them.
void ConcurrentCollector::before_fork(std::span<MutatorThread* const> threads) noexcept {
  flush_all(threads);
  Core::before_fork(threads);
}

void ConcurrentCollector::after_fork_in_child() noexcept {
  // A thread that the child lacks may have set this while it waited for the Coordinator.
  changing_phase_.store(false, std::memory_order_relaxed);
  Core::after_fork_in_child();
}

bool ConcurrentCollector::step(Mutator& mutator) {
  while (!marking() && !try_begin_marking(&mutator.thread())) mutator.help_sweep();
  if (!mutator.mark(kWorkPerStep)) try_end_marking(&mutator.thread(), mutator.marker_);
  mutator.thread().safepoint();
  return marking();
}

bool ConcurrentCollector::try_begin_cycle(MutatorThread* self) noexcept {
  if (!try_begin_marking(self)) return false;
  background_.join_cycle(space_.cycles_begun());
  return true;
}

bool ConcurrentCollector::try_begin_marking(MutatorThread* self) noexcept {
  if (!space_.idle()) return false;
  const PhaseChange change(changing_phase_);
  // Checks idle() again, because a thread that is not a mutator may have missed a whole pause.
  if (!change.mine() || !space_.idle()) return false;
  Coordinator coordinator(world_, self);
  pause_to_begin(coordinator);
  coordinator.handshake([](MutatorThread& thread) {
    if (Mutator* mutator = Mutator::of(thread)) mutator->flush();
  });
  return true;
}

void ConcurrentCollector::pause_to_begin(Coordinator& coordinator) noexcept {
  const gc::Ledger::Timer timer(ledger_, gc::Ledger::kPauseNs);
  TARE_PROBE(gc__begin);
  Pause pause(coordinator, "mark-start");
  TARE_PROBE(gc__stop_the_world);
  verify();
  const gc::StackClaims claims(space_.cycles_begun() + 1);
  for (MutatorThread* thread : coordinator.threads()) {
    Mutator* mutator = Mutator::of(*thread);
    if (mutator == nullptr) continue;
    mutator->drop_spans();
    mutator->marking_ = true;
    mutator->shades_new_ = insertion_barrier_ || thread->stack != nullptr;
    mutator->claims_ = claims;
    mutator->grey_stack_ = thread->stack;
    if (thread->stack != nullptr) claims.try_claim(*thread->stack);
  }
  space_.begin_marking();
  pacer_.begin_marking(space_.used_bytes(), monotonic_ns());
  assist_work_.store(0, std::memory_order_relaxed);
  marking_.store(true, std::memory_order_relaxed);
  pause.note_heap(space_.usage());
  pool_.begin();  // Last: background markers may start at once.
}

bool ConcurrentCollector::try_end_marking(MutatorThread* self, gc::Marker& marker) noexcept {
  const PhaseChange change(changing_phase_);
  if (!change.mine() || !marking() || !pool_.drained()) return false;
  Coordinator coordinator(world_, self);
  coordinator.handshake([](MutatorThread& thread) {
    if (Mutator* mutator = Mutator::of(thread)) mutator->flush();
  });
  // The handshake also ends any weak read that began before its cell was cleared. If a later stage
  // revived the target first, that read would take it for alive.
  if (!pool_.drained() || (traced_ && pool_.begin_next_stage())) return true;
  pause_to_end(coordinator, marker);
  if (!marking()) scavenger_.follow_goal(pacer_.goal_bytes());
  return true;
}

void ConcurrentCollector::pause_to_end(Coordinator& coordinator, gc::Marker& marker) noexcept {
  const gc::Ledger::Timer timer(ledger_, gc::Ledger::kPauseNs);
  Pause pause(coordinator, traced_ ? "references-end" : "mark-end", Pause::Place::kLater);
  HeapUsage heap = space_.usage();
  if (finish_tracing(coordinator, marker)) {
    verify();
    traced_ = !traced_ && pool_.begin_next_stage();
    if (!traced_) {
      heap.live_bytes = pool_.marked_bytes();
      begin_sweeping(coordinator);
    }
  }
  pause.note_heap(heap);
}

void ConcurrentCollector::flush_all(std::span<MutatorThread* const> threads) noexcept {
  for (const MutatorThread* thread : threads) {
    if (Mutator* mutator = Mutator::of(*thread)) mutator->flush();
  }
}

bool ConcurrentCollector::finish_tracing(Coordinator& coordinator, gc::Marker& marker) noexcept {
  flush_all(coordinator.threads());
  if (insertion_barrier_ && !traced_) rescan_stacks(coordinator, marker);
  marker.mark(kMostWorkInPause);
  return pool_.drained();
}

void ConcurrentCollector::rescan_stacks(Coordinator& coordinator, gc::Marker& marker) noexcept {
  const gc::StackClaims claims(space_.cycles_begun());
  for (MutatorThread* thread : coordinator.threads()) {
    if (thread->stack != nullptr) claims.note_changed(*thread->stack);
  }
  std::array<gc::GreyEntry, gc::MarkPool::kPacketEntries> found;
  std::size_t count = 0;
  for (std::size_t index = 0; index < world_.stacks().size(); ++index) {
    RootStack& stack = world_.stacks()[index];
    if (!claims.has_changed(stack)) continue;
    claims.scan(stack, [&](void* object) {
      found[count++] = reinterpret_cast<gc::GreyEntry>(object);
      if (count == found.size()) pool_.shade({found.data(), std::exchange(count, 0)});
    });
  }
  pool_.shade({found.data(), count});
  while (!pool_.drained()) {
    if (marker.mark(std::numeric_limits<std::uint64_t>::max()) == 0) pool_.await_change();
  }
}

void ConcurrentCollector::begin_sweeping(Coordinator& coordinator) noexcept {
  for (MutatorThread* thread : coordinator.threads()) {
    Mutator* mutator = Mutator::of(*thread);
    if (mutator == nullptr) continue;
    mutator->drop_spans();
    mutator->marking_ = false;
    mutator->shades_new_ = false;
  }
  marking_.store(false, std::memory_order_relaxed);
  const std::uint64_t live_bytes = pool_.marked_bytes();
  pacer_.end_marking({.live_bytes = live_bytes,
                      .headroom_bytes = headroom_bytes(live_bytes),
                      .used_bytes = space_.used_bytes(),
                      .work = pool_.work_done(),
                      .assist_work = assist_work_.load(std::memory_order_relaxed),
                      .now_ns = monotonic_ns()});
  space_.begin_sweeping(live_bytes);
}

}  // namespace tare
