// Hands out a module's pages, recycling the oldest first.
//
//   ┌▶ depot: queue by age ─▶ due ──erased──▶ a core's spare magazine ─▶ a lane ─┐
//   └──────────────────────────────────────── a core's filled magazine ◀─────────┘
//
// A page's events stay readable all the way round, except in a spare magazine. Only the queue needs
// the module's lock, which costs two system calls to block signals. So when `due` runs out, one
// thread empties the filled magazines into the queue, and then restocks `due` with several
// magazines' worth of pages.
//
// The pages that writers have open grow old too. A depot's horizon is the earliest time at which
// one of them may have had its last event. Before the depot recycles a page newer than its horizon,
// it sweeps: it takes back the open pages that are older than its own oldest, and the spare pages
// of idle cores.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <mutex>
#include <vector>

#include "tracers/compact/age_queue.h"
#include "tracers/compact/clocks.h"
#include "tracers/compact/lanes.h"
#include "tracers/compact/notes.h"
#include "tracers/compact/page_stack.h"
#include "tracers/compact/storage.h"
#include "tracers/compact/window.h"

namespace tare::compact {

class PagePool {
 public:
  // With `rings`, each usable CPU has a depot to itself, with a fixed share of the pages.
  PagePool(Storage& storage, Tables& tables, Notes& notes, std::mutex& mutex, bool coarse,
           bool rings);

  // An empty page, or null if writers hold every one and none can be taken back now.
  Page* take(std::uint32_t cpu) noexcept;
  // Takes back a page that nothing will write again. Pages with lower `ticks` are erased sooner.
  void retire(std::uint32_t cpu, Page& page, std::uint64_t ticks) noexcept;
  // Takes back a page whose events are elsewhere now. It is the next that take(cpu) gives.
  void reuse(std::uint32_t cpu, Page& page) noexcept;

  // The window is shown each page before it is erased.
  void set_window(Window& window) noexcept { window_ = &window; }

  // Whether take(cpu) could give this page.
  bool serves(std::uint32_t cpu, const Page& page) noexcept;

  // Forgets every page. The next take() restocks the pool, so a child that only calls exec never
  // pays for that.
  void reset_after_fork() noexcept;

  Page& page_numbered(std::uint32_t number) const noexcept { return pages_[number - 1]; }
  std::uint32_t number_of(const Page& page) const noexcept { return &page - pages_ + 1; }

 private:
  struct alignas(kCacheLineBytes) Core {
    PageStack spare;
    PageStack filled;
    std::uint64_t recycled_at_refill = 0;
  };

  struct alignas(kCacheLineBytes) Depot {
    PageStack due;
    AgeQueue queue;
    std::uint64_t horizon_ticks = 0;
  };

  Core& core_of(std::uint32_t cpu) noexcept;
  Depot& depot_of(const Page& page) noexcept;
  Depot& depot_of(const Core& core) noexcept;
  bool refill(Core& core) noexcept;
  void erase(PageChain chain) noexcept;
  bool restock(Depot& depot) noexcept;

  // The rest is called under the lock.
  void stock() noexcept;
  void shelve(std::uint32_t number, std::uint64_t ticks) noexcept;
  void unload(PageStack& magazine) noexcept;
  // Skips cores that have never had a page. The kernel may allow for far more CPUs than there are.
  void for_each_used_core(const auto& visit) noexcept {
    for (std::size_t word = 0; word * 64 < cores_.size(); ++word) {
      for (std::uint64_t bits = load_acquire(used_cores_[word]); bits != 0; bits &= bits - 1) {
        visit(cores_[word * 64 + std::countr_zero(bits)]);
      }
    }
  }

  // In page_sweep.cc.
  void sweep(Depot& depot) noexcept;
  void visit_open_pages(const Depot& depot, const Moment& now, const auto& visit) noexcept;
  std::uint64_t last_event_ticks(const Page& page, const Moment& now) const noexcept;
  void collect_revoked_pages(const Moment& now) noexcept;

  Storage& storage_;
  Tables& tables_;
  Notes& notes_;
  Window* window_ = nullptr;
  std::mutex& mutex_;
  const bool coarse_;
  Page* const pages_;
  const std::uint32_t page_count_;
  std::vector<PageLink> links_;  // By page number.
  std::vector<Core> cores_;
  std::vector<Depot> depots_;
  std::vector<std::uint32_t> ring_by_core_;  // Empty without rings.
  const std::uint32_t magazine_pages_;
  std::uint32_t restock_pages_ = 0;
  std::uint64_t recycled_ = 0;  // How many pages have ever moved to `due`. Written under the lock.
  bool stocked_ = false;
  // A bit for each core that has had a page, set by core_of().
  std::array<std::uint64_t, kMaxCpus / 64> used_cores_{};
};

}  // namespace tare::compact
