// Takes open pages back from idle writers, although their fast paths have no fence.
//
// A thread stores kBusyGate and then loads its page. The sweep swaps the page out, makes every
// thread run a fence, and then loads the gate. So either the sweep sees the thread busy, and puts
// the page back, or the thread's next event sees that the page has gone.
//
// A CPU lane's word is checked inside each rseq sequence. So after the swap, it is enough to
// restart the sequences that are under way.
#include <algorithm>
#include <span>

#include "tracers/compact/page_pool.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"
#include "tracers/compact/threads.h"

namespace tare::compact {
namespace {

std::span<ThreadLanes> attached_threads(Tables& tables) {
  return std::span(tables.threads).subspan(1, thread_index_end() - 1);
}

std::span<CpuLane> used_cpus(Tables& tables) {
  return std::span(tables.cpus).first(load_acquire(tables.cpus_end));
}

}  // namespace

// The time of the page's last event, in stored ticks. For a page from before a reset of the
// counter, the time of the reset is the best that is known.
std::uint64_t PagePool::last_event_ticks(const Page& page, const Moment& now) const noexcept {
  const std::uint64_t last =
      std::max(load_relaxed(page.last_ticks[0]),
               load_relaxed(page.first_recoded) != 0 ? 0 : load_relaxed(page.last_ticks[1]));
  if (coarse_) return last;
  return load_relaxed(page.base_ticks) < now.reset_ticks ? now.reset_ticks : last + now.offset;
}

// Calls visit(ticks, busy, revoke) for each open page of the depot. `ticks` is the time of the
// page's last event, and revoke() swaps the page out of its lane.
void PagePool::visit_open_pages(const Depot& depot, const Moment& now, const auto& visit) noexcept {
  const auto last_event = [&](const Page& page, LaneWatch& watch) {
    const std::uint64_t progress =
        std::uint64_t{load_relaxed(page.sequence)} << 32 | load_relaxed(page.commit);
    if (!coarse_) {
      watch.ticks = last_event_ticks(page, now);
    } else if (progress != watch.progress) {
      // The whole budget can be written within one coarse tick, so the page's own time is too
      // rough.
      watch.ticks = now.ticks;
    }
    watch.progress = progress;
    return watch.ticks;
  };
  for (ThreadLanes& lanes : attached_threads(tables_)) {
    for (ThreadLane& lane : lanes) {
      Page* const page = load_acquire(lane.page);
      if (page == nullptr || page == &no_page || &depot_of(*page) != &depot) continue;
      visit(last_event(*page, lane.watch), load_relaxed(lane.gate) == kBusyGate, [&] {
        if (replace_word(lane.page, page, &no_page)) lane.watch.revoked = page;
      });
    }
  }
  for (CpuLane& lane : used_cpus(tables_)) {
    const std::uint64_t word = load_acquire(lane.word);
    const auto number = static_cast<std::uint32_t>(word);
    if (number == 0 || &depot_of(page_numbered(number)) != &depot) continue;
    visit(last_event(page_numbered(number), lane.watch), false, [&] {
      if (replace_word(lane.word, word, word - number)) lane.watch.revoked = &page_numbered(number);
    });
  }
}

void PagePool::collect_revoked_pages(const Moment& now) noexcept {
  const auto collect = [&](LaneWatch& watch) {
    const std::uint64_t ticks = std::max(watch.ticks, last_event_ticks(*watch.revoked, now));
    store_release(watch.revoked->sealed_ticks, ticks);
    shelve(number_of(*watch.revoked), ticks);
  };
  const bool fenced = fence_all_threads();
  for (ThreadLanes& lanes : attached_threads(tables_)) {
    for (ThreadLane& lane : lanes) {
      if (lane.watch.revoked == nullptr) continue;
      const bool idle = fenced && load_acquire(lane.gate) != kBusyGate;
      if (idle && &lane == lanes.data()) {
        notes_.keep_last_event(&lanes - tables_.threads.data(), *lane.watch.revoked);
      }
      // If the page can't be put back, the thread has opened another, and so has finished with this
      // one.
      if (idle || !replace_word(lane.page, &no_page, lane.watch.revoked)) collect(lane.watch);
      lane.watch.revoked = nullptr;
    }
  }
  bool restarted = false;
  for (CpuLane& lane : used_cpus(tables_)) {
    if (lane.watch.revoked == nullptr) continue;
    // Cannot fail: rseq is used only if this works.
    restarted = restarted || restart_all_sequences();
    collect(lane.watch);
    lane.watch.revoked = nullptr;
  }
}

void PagePool::sweep(Depot& depot) noexcept {
  const Moment now = read_moment();
  for_each_used_core([&](Core& core) { unload(core.filled); });
  const bool starved = depot.queue.empty();
  for_each_used_core([&](Core& core) {
    const bool idle = recycled_ - load_relaxed(core.recycled_at_refill) > page_count_;
    if (starved || idle) unload(core.spare);
  });

  // With nothing in the depot, the oldest open page has to go, however new it is.
  std::uint64_t oldest = ~std::uint64_t{0};
  if (depot.queue.empty()) {
    visit_open_pages(depot, now, [&](std::uint64_t ticks, bool busy, const auto& /*revoke*/) {
      if (!busy) oldest = std::min(oldest, ticks);
    });
  } else {
    oldest = depot.queue.oldest().ticks;
  }

  bool revoked = false;
  depot.horizon_ticks = now.ticks;
  visit_open_pages(depot, now, [&](std::uint64_t ticks, bool busy, const auto& revoke) {
    if (ticks > oldest) {
      depot.horizon_ticks = std::min(depot.horizon_ticks, ticks);
    } else if (!busy) {
      revoke();
      revoked = true;
    }
  });
  if (revoked) collect_revoked_pages(now);
}

}  // namespace tare::compact
