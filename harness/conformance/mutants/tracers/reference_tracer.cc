#include "harness/conformance/mutants/tracers/reference_tracer.h"

#include <sched.h>
#include <unistd.h>

#include <list>
#include <utility>

#include "runtime/base/clock.h"
#include "runtime/base/errors.h"
#include "runtime/base/units.h"

namespace tare::mutants {
namespace {

thread_local bool thread_state_is_gone = false;

struct ThreadState {
  ~ThreadState() { thread_state_is_gone = true; }
};

std::string ring_file_in(const std::string& folder) { return folder + "/ring"; }

std::uint32_t this_cpu() { return static_cast<std::uint32_t>(sched_getcpu()); }

}  // namespace

ReferenceTracer::Writer::Writer(ReferenceTracer& tracer)
    : tracer_(tracer),
      number_(tracer.writers_made_++),
      is_one_too_many_(++tracer.writers_alive_ > 64),
      first_cpu_(this_cpu()) {
  if (has("buffer-per-thread")) buffer_.assign(4 * kKiB, 1);
  const std::lock_guard lock(tracer.mutex_);
  tracer.notes_.insert(&note_);
  if (has("leaks-thread-state")) {
    static std::list<std::vector<char>> states;
    states.emplace_back(4 * kKiB, 1);
  }
  if (has("thread-state-dies-early")) [[maybe_unused]]
    thread_local ThreadState state;
}

ReferenceTracer::Writer::~Writer() {
  --tracer_.writers_alive_;
  const std::lock_guard lock(tracer_.mutex_);
  tracer_.notes_.erase(&note_);
}

ReferenceTracer::Writer::Batch ReferenceTracer::Writer::batch() noexcept {
  in_batch_ = true;
  batched_ = 0;
  return {*this};
}

void ReferenceTracer::Writer::switch_task(TaskId task) noexcept {
  if (has("switch-count-wraps") && ++switches_ == 0) return;
  task_ = task;
  note_.forget_scopes();
  tracer_.shared_task_ = task;
}

bool ReferenceTracer::Writer::drops_event() noexcept {
  if (has("no-room-for-thread") || has("hides-crowds-loss")) return is_one_too_many_;
  if (has("batch-overflows")) return in_batch_ && ++batched_ > 256;
  if (has("child-has-no-backend")) return getpid() != tracer_.first_process_;
  bool refused = thread_state_is_gone || (has("writer-ids-run-out") && number_ >= 128);
  if (has("lock-held-across-fork")) {
    const pid_t holder = tracer_.lock_holder_;
    refused = holder != 0 && holder != getpid();
  }
  if (refused) ++tracer_.ring_.header().lost;
  return refused;
}

bool ReferenceTracer::Writer::drops_at_wrap(TraceContext context) noexcept {
  if (has("writer-sequence-wraps")) return ++sequence_ == 0;
  if (has("cpu-sequence-wraps")) return context == TraceContext::kCpu && ++tracer_.cpu_events_ == 0;
  if (has("writer-id-wraps-8")) return static_cast<std::uint8_t>(number_ + 1) == 0;
  if (has("writer-id-wraps-16")) return static_cast<std::uint16_t>(number_ + 1) == 0;
  if (!has("wrap-counts-as-loss") || ++sequence_ != 0) return false;
  ++tracer_.ring_.header().lost;
  return true;
}

std::uint64_t ReferenceTracer::Writer::time_of_event() noexcept {
  if (has("stale-batch-time")) return in_batch_ ? last_ns_ : last_ns_ = read_clock();
  // The flaw sets the clock back a millisecond every 256 events.
  const std::uint64_t corrections =
      has("clock-steps-back") ? tracer_.ring_.header().next_ticket / 256 : 0;
  return read_clock() - corrections * 1'000'000;
}

std::uint32_t ReferenceTracer::Writer::id_of(TraceContext context) noexcept {
  if (context == TraceContext::kCpu) return has("cached-cpu") ? first_cpu_ : this_cpu();
  const TaskId last = std::exchange(last_events_task_, task_);
  if (has("late-switch") && last != kNoTask) return last;
  if (has("task-said-once") && last == task_) return kNoTask;
  if (has("one-current-task")) return tracer_.shared_task_;
  return has("short-task-id") ? static_cast<std::uint16_t>(task_) : task_;
}

void ReferenceTracer::Writer::write(TraceContext context, std::uint32_t client, const Site& site,
                                    std::span<const FieldValue> fields) noexcept {
  if (drops_event() || drops_at_wrap(context)) return;
  if (has("lock-held-across-fork")) tracer_.lock_holder_ = getpid();
  const std::uint64_t time_ns = time_of_event();
  const std::uint32_t cpu = this_cpu();
  const Ring::Claim claim = tracer_.ring_.claim(number_);
  if (claim.slot == nullptr) return;
  if (has("commit-before-payload")) tracer_.ring_.commit(claim);

  Contents& contents = claim.slot->contents;
  contents.monotonic_ns = time_ns;
  contents.site = &site;
  contents.writer = number_;
  contents.context_id = id_of(context);
  contents.event = has("short-event-id") ? site.event % 8 : site.event;
  contents.client = has("short-client-id") ? static_cast<std::uint8_t>(client) : client;
  contents.context = context;
  const bool stages = has("shared-staging");
  contents.cut =
      encode(*events::kCatalogue[site.event], fields, stages ? staging_ : contents.payload);
  if (stages) contents.payload = staging_;
  if (has("time-at-commit")) contents.monotonic_ns = read_clock();

  if (context == TraceContext::kTask) note_.add(contents, fields);
  if (!has("commits-on-new-cpu") || this_cpu() == cpu) tracer_.ring_.commit(claim);
  if (has("lock-held-across-fork")) tracer_.lock_holder_ = 0;
}

ReferenceTracer::ReferenceTracer(const TracerConfig& config)
    : ring_(config.budget_bytes,
            config.crash_folder.empty() ? "" : ring_file_in(config.crash_folder)),
      trigger_folder_(config.trigger_folder),
      first_process_(getpid()) {
  if (has("uncounted-copy")) snapshot_.assign(config.budget_bytes, 1);
}

ReferenceTracer::~ReferenceTracer() {
  if (has("saves-late") && triggers_ > 0) ring_.save(ring_file_in(trigger_folder_));
}

std::uint64_t ReferenceTracer::read_clock() noexcept {
  const std::uint64_t now_ns = monotonic_ns();
  return has("coarse-clock") ? now_ns - now_ns % 4'000'000 : now_ns;
}

std::uint32_t ReferenceTracer::add_client(std::string_view name) {
  const std::lock_guard lock(mutex_);
  auto& names = ring_.header().client_names;
  for (std::uint32_t id = 1; id < names.size() && name.size() < names[id].size(); ++id) {
    if (names[id][0] == '\0') name.copy(names[id].data(), name.size());
    if (name == names[id].data()) return id;
  }
  throw UsageError("there is no room for that client's name");
}

TraceTotals ReferenceTracer::read_back(TraceVisitor visit) {
  const bool is_short = has("read-count-wraps") && ++reads_ == 0;
  return read_ring(ring_, ring_.header().next_ticket - (is_short ? 1 : 0), visit);
}

TraceTotals ReferenceTracer::read_after_crash(const std::string& folder, TraceVisitor visit) {
  Ring ring(ring_file_in(folder));
  const std::uint64_t tickets = ring.header().next_ticket;
  return read_ring(ring, has("flushes-in-batches") ? tickets / 256 * 256 : tickets, visit);
}

void ReferenceTracer::read_threads(FunctionRef<void(const TraceThread&)> visit) {
  if (has("threads-age-out") && ring_.header().aged_out > 0) return;
  const std::lock_guard lock(mutex_);
  for (const ThreadNote* note : notes_) note->read(visit);
}

bool ReferenceTracer::trigger() noexcept {
  if (++triggers_ > (has("file-per-trigger") ? 101 : 3)) return has("hides-refusal");
  if (!has("saves-late")) ring_.save(ring_file_in(trigger_folder_) + std::to_string(triggers_));
  return true;
}

TraceTotals ReferenceTracer::read_saved(const std::string& path, TraceVisitor visit) {
  Ring ring(path);
  return read_ring(ring, ring.header().next_ticket, visit);
}

}  // namespace tare::mutants
