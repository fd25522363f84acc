// Recodes a page as soon as it is full, while it is still in the cache, into the last lane of
// whichever thread turned it. The page itself is then the next to be written.
//
// The page is erased only after its recoded form is committed. So a crash leaves the one, the other
// or both, and a reader takes each page of a lane once.
#include "tracers/compact/recoding.h"
#include "tracers/compact/record_series.h"
#include "tracers/compact/recorder.h"

namespace tare::compact {

void Recorder::retire(std::uint32_t cpu, Page& page, std::uint64_t base_ticks,
                      std::uint64_t lane_ticks) noexcept {
  bool archived = false;
  if (recodes_) {
    const std::uint32_t thread = attach_thread().ticket.lanes_offset / sizeof(ThreadLanes);
    ThreadLane& lane = tables().threads[thread].back();
    if (thread != 0 && load_relaxed(lane.gate) != kBusyGate) {
      store_relaxed(lane.gate, kBusyGate);
      compiler_fence();
      archived = archive(lane, cpu, page, lane_ticks);
      store_release(lane.gate, 0);
    }
  }
  archived ? pool_.reuse(cpu, page) : pool_.retire(cpu, page, base_ticks);
}

[[gnu::noinline]] bool Recorder::archive(ThreadLane& lane, std::uint32_t cpu, const Page& page,
                                         std::uint64_t lane_ticks) noexcept {
  RecodedPage recoded;
  // Pages that won't shrink cost the most to try, and tend to come together.
  constexpr std::uint64_t kPagesToSkip = 15;
  std::uint64_t& pages_to_skip = lane.context;
  if (pages_to_skip > 0) {
    --pages_to_skip;
    return false;
  }
  if (!recode(page, policy_.layout, tables().shapes.data(), recoded)) {
    pages_to_skip = kPagesToSkip;
    return false;
  }
  std::span rest = std::as_bytes(std::span(&recoded, 1)).first(recoded.header.bytes);
  std::uint32_t events = events_of(page.commit);
  const auto fill = [&](Page& to) {
    const std::uint32_t commit = to.commit;
    const std::size_t size = std::min(rest.size(), kPageBytes - bytes_of(commit));
    std::memcpy(to.at(bytes_of(commit)), rest.data(), size);
    rest = rest.subspan(size);
    store_relaxed(to.last_ticks[0], lane_ticks);
    store_relaxed(to.last_ticks[1], std::min(to.last_ticks[1], page.base_ticks));
    store_release(to.commit, commit + std::exchange(events, 0) * kOneEvent + size);
  };

  if (load_relaxed(lane.page) == nullptr) store_relaxed(lane.page, &no_page);
  Page* const open = load_acquire(lane.page);
  // As in any lane, a page from before a reset of the counter can take no more.
  const bool is_usable = open != &no_page && open->base_ticks >= read_moment().reset_ticks;
  const std::size_t room = is_usable ? kPageBytes - bytes_of(open->commit) : 0;
  if (rest.size() <= room) {
    fill(*open);
    return true;
  }

  Page* const next = pool_.take(cpu);
  if (next == nullptr) return false;
  if (room > 0) fill(*open);
  const std::size_t first = sizeof(PageHeader) + (room > 0 ? rest.size() : 0);
  const std::uint64_t base = open_page(*next, number_of(lane), ++lane.sequence,
                                       context_word(Context::kTask, 0), lane_ticks, first);
  store_relaxed(next->last_ticks[1], base);
  fill(*next);
  if (Page* const old = exchange_word(lane.page, next); old != &no_page)
    pool_.retire(cpu, *old, base);
  return true;
}

}  // namespace tare::compact
