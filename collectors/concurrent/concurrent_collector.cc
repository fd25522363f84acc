#include "collectors/concurrent/concurrent_collector.h"

#include <limits>
#include <utility>

#include "collectors/heap/machine.h"
#include "runtime/probes/probes.h"

namespace tare {
namespace {

// How much of the work from the last flush "mark-end" may do in the pause, to save another attempt.
constexpr std::uint64_t kMostWorkInPause = 4 << 10;
constexpr std::uint64_t kWorkPerStep = 256;
constexpr std::uint64_t kPromptNs = 10'000;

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

bool is_chosen(const Settings& settings, const std::string& name, const char* usual,
               const char* other) {
  return settings.has(name) && settings.choice(name, {usual, other}) == 1;
}

bool has_insertion_barrier(const Settings& settings) {
  return is_chosen(settings, "barrier", "hybrid", "insertion");
}

bool takes_a_quarter(const Settings& settings) {
  return is_chosen(settings, "marker", "yielding", "quarter");
}

gc::Generations::Mode generations_mode(const Settings& settings) {
  using Mode = gc::Generations::Mode;
  if (!settings.has("generations")) return Mode::kAuto;
  const auto mode = static_cast<Mode>(settings.choice("generations", {"off", "auto", "on"}));
  // These two settings are there to imitate Go 1.5, which has one generation.
  const bool imitates_go = has_insertion_barrier(settings) || takes_a_quarter(settings);
  return mode == Mode::kAuto && imitates_go ? Mode::kOff : mode;
}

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
  parameters.push_back({.name = "generations",
                        .help = "auto: collect young objects apart while that saves work; on; off",
                        .value = "auto"});
  return parameters;
}

ConcurrentCollector::ConcurrentCollector(World& world, const CollectorConfig& config)
    : Core(world, config),
      insertion_barrier_(has_insertion_barrier(config.settings)),
      pacer_(space_.capacity_bytes(), headroom_bytes(0)),
      generations_(generations_mode(config.settings)),
      background_(*this, gc::most_cpus(config), takes_a_quarter(config.settings)) {
  ledger_.report_concurrent_work();
  scavenger_.fault_in_ahead(gc::most_cpus(config));
  scavenger_.follow_goal(pacer_.goal_bytes());
  start_threads(
      background_.thread_count(), [this] { background_.run(); },
      [this] {
        request_full_cycle();
        try_begin_cycle(nullptr);
      });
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

bool ConcurrentCollector::step(Mutator& mutator, gc::Extent extent) {
  if (!marking()) {
    (extent == gc::Extent::kFull ? full_requested_ : young_requested_)
        .store(true, std::memory_order_relaxed);
  }
  while (!marking() && !try_begin_marking(&mutator.thread())) mutator.help_sweep();
  if (!mutator.mark(kWorkPerStep)) try_end_marking(&mutator.thread(), mutator.marker_);
  mutator.thread().safepoint();
  return marking();
}

bool ConcurrentCollector::try_begin_cycle(MutatorThread* self, When when) noexcept {
  if (!try_begin_marking(self, when)) return false;
  background_.join_cycle(space_.cycles_begun());
  return true;
}

bool ConcurrentCollector::try_begin_marking(MutatorThread* self, When when) noexcept {
  if (!space_.idle()) return false;
  const PhaseChange change(changing_phase_);
  // Checks idle() again, because a thread that is not a mutator may have missed a whole pause.
  if (!change.mine() || !space_.idle()) return false;
  Coordinator coordinator(world_, self);
  if (when == When::kIfPrompt && !would_stop_promptly(coordinator)) return false;
  pause_to_begin(coordinator);
  coordinator.handshake([](MutatorThread& thread) {
    if (Mutator* mutator = Mutator::of(thread)) mutator->flush();
  });
  return true;
}

// Asks once, and waits only as long as a running thread takes to answer. Later calls just look.
bool ConcurrentCollector::would_stop_promptly(Coordinator& coordinator) noexcept {
  if (!has_asked_) {
    coordinator.request_safepoints();
    const std::uint64_t end_ns = monotonic_ns() + kPromptNs;
    while (!coordinator.all_passed_safepoints() && monotonic_ns() < end_ns) cpu_relax();
  }
  has_asked_ = !coordinator.all_passed_safepoints();
  return !has_asked_;
}

void ConcurrentCollector::pause_to_begin(Coordinator& coordinator) noexcept {
  const gc::Ledger::Timer timer(ledger_, gc::Ledger::kPauseNs);
  TARE_PROBE(gc__begin);
  Pause pause(coordinator, "mark-start");
  TARE_PROBE(gc__stop_the_world);
  verify();
  has_asked_ = false;
  insists_on_young_ = young_requested_.exchange(false, std::memory_order_relaxed);
  const bool young = !full_requested_.exchange(false, std::memory_order_relaxed) &&
                     space_.makes_young() && (insists_on_young_ || young_trigger_bytes_ != kNever);
  marking_.store(true, std::memory_order_relaxed);
  young_result_ = {};
  const gc::StackClaims claims(space_.cycles_begun() + 1);
  for (MutatorThread* thread : coordinator.threads()) {
    Mutator* mutator = Mutator::of(*thread);
    if (mutator == nullptr) continue;
    mutator->drop_spans();
    mutator->empty_remembered();
    young_result_.checked_stores += std::exchange(mutator->checked_stores_, 0);
    mutator->claims_ = claims;
    mutator->grey_stack_ = thread->stack;
    mutator->follow_phase();
    if (thread->stack != nullptr) claims.try_claim(*thread->stack);
  }
  space_.begin_marking(young ? gc::Extent::kYoung : gc::Extent::kFull);
  pace_marking();
  pause.note_heap(space_.usage());
  pool_.begin();  // Last: background markers may start at once.
}

bool ConcurrentCollector::try_end_marking(MutatorThread* self, gc::Marker& marker,
                                          When when) noexcept {
  const PhaseChange change(changing_phase_);
  if (!change.mine() || !marking() || !pool_.drained()) return false;
  Coordinator coordinator(world_, self);
  if (when == When::kIfPrompt && !would_stop_promptly(coordinator)) return false;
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
  has_asked_ = false;
  HeapUsage heap = space_.usage();
  if (finish_tracing(coordinator, marker)) {
    verify();
    traced_ = !traced_ && pool_.begin_next_stage();
    if (!traced_) {
      begin_sweeping(coordinator);
      heap.live_bytes = space_.usage().live_bytes;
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
    if (Mutator* mutator = Mutator::of(*thread)) mutator->drop_spans();
  }
  marking_.store(false, std::memory_order_relaxed);
  const std::uint64_t used_bytes = space_.used_bytes();
  space_.begin_sweeping(pool_.marked_bytes());
  plan_next_cycle(coordinator, used_bytes);
  for (MutatorThread* thread : coordinator.threads()) {
    if (Mutator* mutator = Mutator::of(*thread)) mutator->follow_phase();
  }
}

void ConcurrentCollector::pace_marking() noexcept {
  assist_work_.store(0, std::memory_order_relaxed);
  cpu_before_marking_ns_ = marking_cpu_ns();
  const std::uint64_t used_bytes = space_.used_bytes();
  if (space_.extent() == gc::Extent::kFull) return pacer_.begin_marking(used_bytes, monotonic_ns());
  const std::uint64_t young_bytes = used_bytes - std::min(used_bytes, space_.old_bytes());
  young_result_.young_bytes = young_bytes;
  old_before_bytes_ = space_.old_bytes();
  // After a full cycle, all that was made during it is young, which may be many nurseries' worth.
  const std::uint64_t left_bytes = pacer_.goal_bytes() - std::min(pacer_.goal_bytes(), used_bytes);
  const std::uint64_t runway_bytes =
      std::max(generations_.nursery_bytes(), std::min(young_bytes, left_bytes / 2));
  pacer_.begin_young_marking(used_bytes, monotonic_ns(), runway_bytes,
                             generations_.expected_work(young_bytes));
}

void ConcurrentCollector::plan_next_cycle(Coordinator& coordinator,
                                          std::uint64_t used_bytes) noexcept {
  const std::uint64_t marked_bytes = pool_.marked_bytes();
  if (space_.extent() == gc::Extent::kFull) {
    bool has_idled = false;
    for (MutatorThread* thread : coordinator.threads()) {
      if (Mutator* mutator = Mutator::of(*thread))
        has_idled |= std::exchange(mutator->has_idled_, false);
    }
    pacer_.end_marking({.live_bytes = marked_bytes,
                        .headroom_bytes = headroom_bytes(marked_bytes),
                        .used_bytes = used_bytes,
                        .work = pool_.work_done(),
                        .assist_work = assist_work_.load(std::memory_order_relaxed),
                        .now_ns = monotonic_ns(),
                        .cpu_ns = marking_cpu_ns() - cpu_before_marking_ns_,
                        .mutators = background_.busy_cpus(),
                        .has_idled = has_idled});
    const std::uint64_t most_bytes = std::min(pacer_.trigger_bytes(), pacer_.goal_bytes());
    generations_.end_full(pool_.work_done(), most_bytes - marked_bytes);
  } else {
    pacer_.end_young_marking(space_.used_bytes(), monotonic_ns());
    young_result_.surviving_bytes = marked_bytes;
    young_result_.kept_bytes = space_.old_bytes() - old_before_bytes_;
    young_result_.work = pool_.work_done();
    generations_.end_young(young_result_);
  }
  space_.set_makes_young(generations_.wanted() || insists_on_young_);
  if (generations_.needs_full()) request_full_cycle();
  // A young cycle needs room for its nursery and its runway before the full one is due.
  const std::uint64_t nursery_bytes = generations_.nursery_bytes();
  const std::uint64_t trigger_bytes = space_.old_bytes() + nursery_bytes;
  const bool has_room =
      pacer_.trigger_bytes() != kNever &&
      std::max(trigger_bytes, space_.used_bytes()) + nursery_bytes <= pacer_.trigger_bytes();
  young_trigger_bytes_ = generations_.wanted() && has_room ? trigger_bytes : kNever;
}

}  // namespace tare
