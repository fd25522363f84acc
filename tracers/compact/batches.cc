// Adds a batch's events to the page that has the event before them, with one commit. Where that
// can't be done, as at the end of a page, one of them goes down the slow path and gets a time of
// its own, which the rest then share.
#include "tracers/compact/record_series.h"
#include "tracers/compact/record_walk.h"
#include "tracers/compact/recorder.h"
#include "tracers/compact/rseq.h"
#include "tracers/compact/system.h"

namespace tare::compact {

Recorder::Records Recorder::fitting(Records batch, std::size_t room) const noexcept {
  if (batch.bytes.size() <= room) return batch;
  std::size_t used = 0;
  const PayloadShape* const shapes = tables().shapes.data();
  WalkedRecord record{};
  for (std::uint32_t events = 0;; ++events) {
    // A batch's events are usually all of one source, and then they have the same header.
    const std::span rest = batch.bytes.subspan(used);
    if (events == 0 || policy_.layout == Layout::kTlv || shapes[record.code].varies() ||
        get<std::uint32_t>(rest.data()) != get<std::uint32_t>(rest.data() - record.size)) {
      record = first_record(rest, policy_.layout, shapes);
    }
    if (used + record.size > room) return {batch.bytes.first(used), events};
    used += record.size;
  }
}

Recorder::Records Recorder::continue_on_cpu(Records batch, std::uint64_t start_ticks) noexcept {
  CpuView view{};
  if (!view_cpu(view) || view.page == nullptr || bytes_of(view.commit) > kRseqPageLimit) return {};
  const std::uint64_t last = load_relaxed(view.page->last_ticks[events_of(view.commit) % 2]);
  // The thread may have moved to a CPU whose last event is long past.
  if (last < start_ticks) return {};
  const Records taken = fitting(batch, kRseqPageLimit - bytes_of(view.commit));
  const bool done = taken.events > 0 &&
                    rseq_append(view, taken.bytes.data(), taken.bytes.size(), last, taken.events);
  return done ? taken : Records{};
}

Recorder::Records Recorder::continue_in_lane(Role role, Records batch,
                                             std::uint64_t start_ticks) noexcept {
  const auto [stint, lanes_offset] = current_ticket();
  const bool on_cpu = role == Role::kCpu;
  ThreadLane& lane = tables().threads[lanes_offset / sizeof(ThreadLanes)][on_cpu ? 1 : 0];
  if (lanes_offset == 0 || load_relaxed(lane.gate) != stint) return {};
  store_relaxed(lane.gate, kBusyGate);
  compiler_fence();
  Page* const page = load_relaxed(lane.page);
  Records taken;
  if (page != &no_page &&
      (!on_cpu || (page->last_ticks[0] >= start_ticks &&
                   lane.context == context_word(Context::kCpu, current_cpu())))) {
    taken = fitting(batch, kPageBytes - bytes_of(page->commit));
    copy_short(page->at(bytes_of(page->commit)), taken.bytes.data(), taken.bytes.size());
    store_release(page->commit, page->commit + taken.events * kOneEvent + taken.bytes.size());
  }
  store_release(lane.gate, stint);
  return taken;
}

void Recorder::append_batch(Role role, Records batch, std::uint64_t start_ticks) noexcept {
  const std::size_t header_bytes = geometry_of(policy_.layout).header_bytes;
  for (;;) {
    const Records taken = role == Role::kCpu && uses_rseq_
                              ? continue_on_cpu(batch, start_ticks)
                              : continue_in_lane(role, batch, start_ticks);
    if (taken.events == batch.events) return;
    const std::span rest = batch.bytes.subspan(taken.bytes.size());
    const WalkedRecord next = first_record(rest, policy_.layout, tables().shapes.data());
    append(role, next.code, rest.subspan(header_bytes, next.body_bytes));
    batch = {rest.subspan(next.size), batch.events - taken.events - 1};
    if (batch.events == 0) return;
  }
}

}  // namespace tare::compact
