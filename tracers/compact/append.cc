// The slow paths of an event. Under every policy they read the fine clock. So pages are recycled in
// the right order, and a task's events stay in order when it changes threads, however coarse the
// other timestamps are.
#include <utility>

#include "tracers/compact/record_series.h"
#include "tracers/compact/recorder.h"
#include "tracers/compact/rseq.h"
#include "tracers/compact/rseq_stand_in.h"
#include "tracers/compact/system.h"
#include "tracers/compact/threads.h"

namespace tare::compact {

// Returns the page's base_ticks. It reads the time anew, as taking the page may have been slow.
std::uint64_t Recorder::open_page(Page& page, std::uint32_t lane, std::uint32_t sequence,
                                  std::uint64_t context, std::uint64_t least_ticks,
                                  std::uint16_t first_recoded) noexcept {
  const LaneTime now = anchors_.whole_time_after(nullptr, least_ticks);
  store_relaxed(page.commit, sizeof(PageHeader));
  store_relaxed(page.last_ticks[0], now.ticks);
  store_relaxed(page.last_ticks[1], now.ticks);
  store_relaxed(page.sealed_ticks, 0);
  store_relaxed(page.sequence, sequence);
  store_relaxed(page.first_recoded, first_recoded);
  page.lane = lane;
  page.context_id = static_cast<std::uint32_t>(context);
  page.context = static_cast<Context>(context >> 32);
  store_release(page.base_ticks, now.ticks + now.offset);  // Shows the page to dumps.
  return now.ticks + now.offset;
}

[[gnu::noinline]] Page* Recorder::turn_page(ThreadLane& lane, std::uint64_t context,
                                            std::uint64_t ticks) noexcept {
  if (policy_.non_temporal) finish_streaming();
  const std::uint32_t cpu = current_cpu();
  Page* const page = pool_.take(cpu);
  if (page == nullptr) return nullptr;
  const std::uint32_t number = number_of(lane);
  const std::uint64_t base = open_page(*page, number, ++lane.sequence, context, ticks);
  lane.context = context;
  if (number % kLanesPerThread == 0) notes_.start_page(number / kLanesPerThread, *page);
  Page* const old = exchange_word(lane.page, page);
  if (old != &no_page) retire(cpu, *old, base, page->last_ticks[0]);
  return page;
}

template <Layout kLayout>
[[gnu::always_inline]] inline Page* Recorder::append_to_lane(ThreadLane& lane,
                                                             std::uint64_t context,
                                                             const Pending& event) noexcept {
  if (load_relaxed(lane.page) == nullptr) store_relaxed(lane.page, &no_page);
  Page* page = load_acquire(lane.page);
  std::uint64_t last = load_relaxed(page->last_ticks[0]);
  const LaneTime now = anchors_.time_after(*page, last);
  std::uint64_t ticks = now.ticks;
  const auto write = [&](std::byte* start) __attribute__((always_inline)) {
    RecordSeries<kLayout> series(start);
    if (context != lane.context) series.add_context(context);
    series.add_event(event.code, event.payload, last, ticks, now.offset);
    return series.size();
  };
  const std::size_t used = bytes_of(load_relaxed(page->commit));
  // With rings, a thread that inherits an exited thread's lane drops its page if that belongs to
  // another CPU's ring. There the page could outlast this thread's later events.
  const bool is_foreign =
      policy_.rings &&
      std::exchange(lane.thread_id, attached_thread_id()) != attached_thread_id() &&
      page != &no_page && !pool_.serves(current_cpu(), *page);
  if (is_foreign || now.needs_new_page ||
      (used + kMostOverheadBytes + event.payload.size() > kPageBytes &&
       used + write(nullptr) > kPageBytes)) {
    page = turn_page(lane, context, now.ticks);
    if (page == nullptr) return nullptr;
    ticks = last = load_relaxed(page->last_ticks[0]);
  }
  const std::uint32_t commit = load_relaxed(page->commit);
  const std::size_t size = write(page->at(bytes_of(commit)));
  lane.context = context;
  store_relaxed(page->last_ticks[0], ticks);
  store_release(page->commit, commit + kOneEvent + size);
  anchors_.refresh_if_due(ticks);
  return page;
}

bool Recorder::view_cpu(CpuView& view) noexcept {
  view = {.area = rseq_area_, .cpu = rseq_cpu(rseq_area_)};
  if (view.cpu >= kMaxCpus) return false;
  view.lane = &tables().cpus[view.cpu];
  view.word = load_acquire(view.lane->word);
  if (const auto number = static_cast<std::uint32_t>(view.word); number != 0) {
    view.page = &pool_.page_numbered(number);
    view.commit = load_acquire(view.page->commit);
  }
  return true;
}

bool Recorder::turn_page(const CpuView& view, std::uint64_t ticks) noexcept {
  const std::uint32_t cpu = rseq_stand_in_is_used() ? current_cpu() : view.cpu;
  const std::uint64_t word = view.word;
  Page* const page = pool_.take(cpu);
  if (page == nullptr) return false;
  const auto sequence = static_cast<std::uint32_t>((word >> 32) + 1);
  const std::uint64_t base =
      open_page(*page, kFirstCpuLane + view.cpu, sequence, context_word(Context::kCpu, cpu), ticks);
  const std::uint64_t lane_ticks =
      page->last_ticks[0];  // Others may write it once it is in the lane.
  const std::uint64_t new_word = std::uint64_t{sequence} << 32 | pool_.number_of(*page);
  raise_word(tables().cpus_end, view.cpu + 1);
  if (!replace_word(tables().cpus[view.cpu].word, word, new_word)) {
    pool_.retire(cpu, *page,
                 // Another writer turned the page first. This one is empty, so it is recycled
                 // first.
                 1);
  } else if (const auto old = static_cast<std::uint32_t>(word); old != 0) {
    // If this thread is on the CPU now, no other can be inside a sequence that saw the old word.
    if (rseq_cpu(view.area) != view.cpu) restart_all_sequences();
    retire(cpu, pool_.page_numbered(old), base, lane_ticks);
  }
  return true;
}

template <Layout kLayout>
[[gnu::noinline]] bool Recorder::append_by_rseq(const Pending& event) noexcept {
  std::array<std::byte, kMostOverheadBytes + kMaxPayloadBytes> bytes;
  std::memset(bytes.data(), 0, kMostOverheadBytes + event.payload.size());
  for (;;) {
    CpuView view{};
    if (!view_cpu(view)) return false;
    LaneTime now{0};
    if (view.page != nullptr) {
      const std::uint64_t last = load_relaxed(view.page->last_ticks[events_of(view.commit) % 2]);
      now = anchors_.time_after(*view.page, last);
      RecordSeries<kLayout> series(bytes.data());
      series.add_event(event.code, event.payload, last, now.ticks, now.offset);
      if (!now.needs_new_page && bytes_of(view.commit) + series.size() <= kRseqPageLimit) {
        if (!rseq_append(view, bytes.data(), series.size(), now.ticks)) continue;
        anchors_.refresh_if_due(now.ticks);
        return true;
      }
    }
    if (!turn_page(view, now.ticks)) return false;
  }
}

template <Layout kLayout>
bool Recorder::append_in(const Pending& event) noexcept {
  const bool on_cpu = event.role == Role::kCpu;
  if (on_cpu && uses_rseq_ && append_by_rseq<kLayout>(event)) return true;

  if (current_ticket().lanes_offset == 0) [[unlikely]] {
    if (attach_thread().ticket.lanes_offset == 0) return false;
  }
  const auto [stint, lanes_offset] = current_ticket();
  const ThreadState& state = own_thread_state();
  const std::span lanes(reinterpret_cast<ThreadLane*>(tables_.data() + lanes_offset), kEventLanes);
  const TaskId task = load_relaxed(state.task);
  const std::uint64_t word =
      on_cpu ? context_word(Context::kCpu, current_cpu())
             : context_word(Context::kTask, task == kThreadTask ? attached_thread_id() : task);
  for (ThreadLane& lane : lanes.subspan(on_cpu ? 1 : 0)) {
    // A signal handler that runs between this load and the store finishes before the store, so the
    // two need not be atomic.
    if (load_relaxed(lane.gate) == kBusyGate) continue;
    store_relaxed(lane.gate, kBusyGate);
    compiler_fence();
    const Page* const page = append_to_lane<kLayout>(lane, word, event);
    const bool is_first = &lane == lanes.data();
    if (is_first && page != nullptr) {
      notes_.update(lanes_offset / sizeof(ThreadLanes), state, *page, event.role, event.code,
                    event.payload);
    }
    store_release(lane.gate, page != nullptr ? stint : 0);
    // The task's next event must come after this one, which a coarse time would not ensure.
    if (!on_cpu && !is_first) renew_stint();
    return page != nullptr;
  }
  return false;
}

void Recorder::append(Role role, std::uint32_t code, std::span<const std::byte> payload) noexcept {
  const Pending event{role, code, payload};
  const bool recorded = code % kReturnCode != kRefusedId &&
                        (policy_.layout == Layout::kPacked ? append_in<Layout::kPacked>(event)
                         : policy_.layout == Layout::kTlv  ? append_in<Layout::kTlv>(event)
                                                           : append_in<Layout::kCalls>(event));
  if (recorded) return;
  __atomic_fetch_add(&storage_.header().lost_events, 1, __ATOMIC_RELAXED);
  notes_.skip(role);
}

}  // namespace tare::compact
