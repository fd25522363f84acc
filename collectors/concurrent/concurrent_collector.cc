#include "collectors/concurrent/concurrent_collector.h"

#include <limits>

#include "collectors/heap/policy.h"
#include "collectors/heap/verifier.h"
#include "runtime/probes/probes.h"

namespace tare {
namespace {

// What "mark-end" may mark of the last flush's finds, to save another attempt.
constexpr std::uint64_t kMostWorkInPause = 4 << 10;
constexpr std::uint64_t kWorkPerStep = 256;

// Lets one thread change the phase while the others go on, rather than queue to coordinate.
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

std::vector<Parameter> ConcurrentCollector::parameters() { return {gc::verify_parameter()}; }

ConcurrentCollector::ConcurrentCollector(World& world, const CollectorConfig& config)
    : world_(world),
      headroom_percent_(config.headroom_percent),
      has_limit_(config.heap_limit_bytes != 0),
      verifying_(gc::wants_verifying(config)),
      space_(config.heap_limit_bytes, verifying_),
      pool_(world, space_),
      pacer_(space_.capacity_bytes(), headroom_bytes(0)),
      background_(*this, config.cpus) {}

bool ConcurrentCollector::step(Mutator& mutator) {
  while (!marking() && !try_begin_marking(mutator.thread())) mutator.help_sweep();
  if (!mutator.mark(kWorkPerStep)) try_end_marking(&mutator.thread(), mutator.marker_);
  mutator.thread().safepoint();
  return marking();
}

void ConcurrentCollector::report(std::vector<Metric>& metrics) const {
  gc::report_space(space_, metrics);
  metrics.push_back(gc::whole_process_metric("gc_background_cpu_ns", background_.cpu_ns(), "ns"));
  metrics.push_back(gc::whole_process_metric("gc_assist_ns", assist_ns_.load(), "ns"));
  metrics.push_back(gc::whole_process_metric("gc_allocation_stalls", stalls_.load(), "count"));
  metrics.push_back(
      gc::whole_process_metric("gc_longest_delay_ns", longest_delay_ns_.load(), "ns"));
}

std::uint64_t ConcurrentCollector::headroom_bytes(std::uint64_t live_bytes) const noexcept {
  return has_limit_ ? std::numeric_limits<std::uint64_t>::max()
                    : gc::headroom_bytes(world_, live_bytes, headroom_percent_);
}

bool ConcurrentCollector::try_begin_marking(MutatorThread& self) noexcept {
  if (!space_.idle()) return false;
  const PhaseChange change(changing_phase_);
  if (!change.mine()) return false;
  Coordinator coordinator(world_, &self);
  pause_to_begin(coordinator);
  coordinator.handshake([](MutatorThread& thread) {
    if (Mutator* mutator = Mutator::of(thread)) mutator->flush();
  });
  return true;
}

void ConcurrentCollector::pause_to_begin(Coordinator& coordinator) noexcept {
  TARE_PROBE(gc__begin);
  Pause pause(coordinator, "mark-start");
  TARE_PROBE(gc__stop_the_world);
  const gc::StackClaims claims(space_.cycles_begun() + 1);
  for (MutatorThread* thread : coordinator.threads()) {
    Mutator* mutator = Mutator::of(*thread);
    if (mutator == nullptr) continue;
    mutator->drop_spans();
    mutator->marking_ = true;
    mutator->claims_ = claims;
    mutator->grey_stack_ = thread->stack;
    if (thread->stack != nullptr) claims.try_claim(*thread->stack);
  }
  space_.begin_marking();
  pacer_.begin_marking(space_.used_bytes());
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
  if (pool_.drained()) pause_to_end(coordinator, marker);
  return true;
}

void ConcurrentCollector::pause_to_end(Coordinator& coordinator, gc::Marker& marker) noexcept {
  Pause pause(coordinator, "mark-end", Pause::Place::kLater);
  for (MutatorThread* thread : coordinator.threads()) {
    if (Mutator* mutator = Mutator::of(*thread)) mutator->flush();
  }
  marker.mark(kMostWorkInPause);
  if (!pool_.drained()) return pause.note_heap(space_.usage());

  for (MutatorThread* thread : coordinator.threads()) {
    Mutator* mutator = Mutator::of(*thread);
    if (mutator == nullptr) continue;
    mutator->drop_spans();
    mutator->marking_ = false;
  }
  marking_.store(false, std::memory_order_relaxed);
  if (verifying_) gc::verify_marks(world_, space_);
  HeapUsage heap = space_.usage();
  heap.live_bytes = pool_.marked_bytes();
  pause.note_heap(heap);
  pacer_.end_marking({.live_bytes = heap.live_bytes,
                      .headroom_bytes = headroom_bytes(heap.live_bytes),
                      .used_bytes = heap.used_bytes,
                      .work = pool_.work_done(),
                      .assist_work = assist_work_.load(std::memory_order_relaxed)});
  space_.begin_sweeping(heap.live_bytes);
}

}  // namespace tare
