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

std::uint32_t this_cpu() { return static_cast<std::uint32_t>(sched_getcpu()); }

}  // namespace

ReferenceTracer::Writer::Writer(ReferenceTracer& tracer)
    : tracer_(tracer),
      number_(tracer.writers_made_++),
      is_one_too_many_(++tracer.writers_alive_ > 64),
      first_cpu_(this_cpu()) {
  if (has(Flaw::kBufferPerThread)) buffer_.assign(4 * kKiB, 1);
  if (has(Flaw::kLeaksThreadState)) {
    static std::list<std::vector<char>> states;
    const std::lock_guard lock(tracer.clients_mutex_);
    states.emplace_back(4 * kKiB, 1);
  }
  if (has(Flaw::kThreadStateDiesEarly)) [[maybe_unused]]
    thread_local ThreadState state;
}

ReferenceTracer::Writer::~Writer() { --tracer_.writers_alive_; }

void ReferenceTracer::Writer::switch_task(TaskId task) noexcept {
  if (has(Flaw::kSwitchCountWraps) && ++switches_ == 0) return;
  task_ = task;
  tracer_.shared_task_ = task;
}

bool ReferenceTracer::Writer::drops_event() noexcept {
  if (has(Flaw::kNoRoomForThread) || has(Flaw::kHidesCrowdsLoss)) return is_one_too_many_;
  if (has(Flaw::kChildHasNoBackend)) return getpid() != tracer_.first_process_;
  bool refused = thread_state_is_gone || (has(Flaw::kWriterIdsRunOut) && number_ >= 128);
  if (has(Flaw::kLockHeldAcrossFork)) {
    const pid_t holder = tracer_.lock_holder_;
    refused = holder != 0 && holder != getpid();
  }
  if (refused) ++tracer_.ring_.header().lost;
  return refused;
}

bool ReferenceTracer::Writer::drops_at_wrap(TraceContext context) noexcept {
  if (has(Flaw::kWriterSequenceWraps)) return ++sequence_ == 0;
  if (has(Flaw::kCpuSequenceWraps))
    return context == TraceContext::kCpu && ++tracer_.cpu_events_ == 0;
  if (has(Flaw::kWriterIdWraps8)) return static_cast<std::uint8_t>(number_ + 1) == 0;
  if (has(Flaw::kWriterIdWraps16)) return static_cast<std::uint16_t>(number_ + 1) == 0;
  if (!has(Flaw::kWrapCountsAsLoss) || ++sequence_ != 0) return false;
  ++tracer_.ring_.header().lost;
  return true;
}

std::uint64_t ReferenceTracer::Writer::time_of_event() noexcept {
  // The flaw sets the clock back a millisecond every 256 events.
  const std::uint64_t corrections =
      has(Flaw::kClockStepsBack) ? tracer_.ring_.header().next_ticket / 256 : 0;
  return read_clock() - corrections * 1'000'000;
}

std::uint32_t ReferenceTracer::Writer::id_of(TraceContext context) noexcept {
  if (context == TraceContext::kCpu) return has(Flaw::kCachedCpu) ? first_cpu_ : this_cpu();
  const TaskId last = std::exchange(last_events_task_, task_);
  if (has(Flaw::kLateSwitch) && last != kNoTask) return last;
  if (has(Flaw::kTaskSaidOnce) && last == task_) return kNoTask;
  if (has(Flaw::kOneCurrentTask)) return tracer_.shared_task_;
  return has(Flaw::kShortTaskId) ? static_cast<std::uint16_t>(task_) : task_;
}

void ReferenceTracer::Writer::write(TraceContext context, std::uint32_t client, const Site& site,
                                    std::span<const FieldValue> fields) noexcept {
  if (drops_event() || drops_at_wrap(context)) return;
  if (has(Flaw::kLockHeldAcrossFork)) tracer_.lock_holder_ = getpid();
  const std::uint64_t time_ns = time_of_event();
  const std::uint32_t cpu = this_cpu();
  const Ring::Claim claim = tracer_.ring_.claim(number_);
  if (claim.slot == nullptr) return;
  if (has(Flaw::kCommitBeforePayload)) tracer_.ring_.commit(claim);

  Contents& contents = claim.slot->contents;
  contents.monotonic_ns = time_ns;
  contents.site = &site;
  contents.writer = number_;
  contents.context_id = id_of(context);
  contents.event = has(Flaw::kShortEventId) ? site.event % 8 : site.event;
  contents.client = has(Flaw::kShortClientId) ? static_cast<std::uint8_t>(client) : client;
  contents.context = context;
  const bool stages = has(Flaw::kSharedStaging);
  contents.cut =
      encode(*events::kCatalogue[site.event], fields, stages ? staging_ : contents.payload);
  if (stages) contents.payload = staging_;
  if (has(Flaw::kTimeAtCommit)) contents.monotonic_ns = read_clock();

  if (!has(Flaw::kCommitsOnNewCpu) || this_cpu() == cpu) tracer_.ring_.commit(claim);
  if (has(Flaw::kLockHeldAcrossFork)) tracer_.lock_holder_ = 0;
}

ReferenceTracer::ReferenceTracer(const TracerConfig& config)
    : ring_(config.budget_bytes, config.crash_folder), first_process_(getpid()) {
  if (has(Flaw::kUncountedCopy)) snapshot_.assign(config.budget_bytes, 1);
}

std::uint64_t ReferenceTracer::read_clock() noexcept {
  const std::uint64_t now_ns = monotonic_ns();
  return has(Flaw::kCoarseClock) ? now_ns - now_ns % 4'000'000 : now_ns;
}

std::uint32_t ReferenceTracer::add_client(std::string_view name) {
  const std::lock_guard lock(clients_mutex_);
  auto& names = ring_.header().client_names;
  for (std::uint32_t id = 1; id < names.size() && name.size() < names[id].size(); ++id) {
    if (names[id][0] == '\0') name.copy(names[id].data(), name.size());
    if (name == names[id].data()) return id;
  }
  throw UsageError("there is no room for that client's name");
}

TraceTotals ReferenceTracer::read_back(TraceVisitor visit) {
  const bool is_short = has(Flaw::kReadCountWraps) && ++reads_ == 0;
  return read_ring(ring_, ring_.header().next_ticket - (is_short ? 1 : 0), visit);
}

TraceTotals ReferenceTracer::read_after_crash(const std::string& folder, TraceVisitor visit) {
  Ring ring(folder);
  const std::uint64_t tickets = ring.header().next_ticket;
  return read_ring(ring, has(Flaw::kFlushesInBatches) ? tickets / 256 * 256 : tickets, visit);
}

}  // namespace tare::mutants
