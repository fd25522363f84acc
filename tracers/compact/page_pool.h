// Hands out a module's pages, oldest first.
//
//   depot ──erased──▶ a core's spare magazine ──▶ a lane ──▶ a core's filled magazine ──▶ depot
//
// A page is readable all the way round, except in a spare magazine. Magazines are arrays of atomic
// slots, so a thread that is preempted or signalled in one holds up nobody. The depot is a heap by
// age under the module's lock, which a core takes once per magazine.
//
// Pages outside the depot age too. So the depot keeps a horizon, before which it knows of none, and
// before it erases a page from past the horizon it sweeps: it empties every filled magazine, and
// takes back the open pages that are older than its own oldest, and the spares of idle cores.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <vector>

#include "tracers/compact/lanes.h"
#include "tracers/compact/storage.h"

namespace tare::compact {

class PagePool {
 public:
  // With `rings`, each CPU has a depot to itself, with a fixed share of the pages.
  PagePool(Storage& storage, Tables& tables, std::mutex& mutex, bool coarse, bool rings);

  // An empty page, or null if writers are in the middle of an event in every one.
  Page* take() noexcept;
  // Takes back a page that nothing will write again. Lower `ticks` are erased sooner.
  void retire(Page& page, std::uint64_t ticks) noexcept;

  // Forgets every page, until the next take(): a child that only calls exec pays for none.
  void reset_after_fork() noexcept;

  // Pages are numbered from 1.
  Page& page_numbered(std::uint32_t number) const noexcept { return pages_[number - 1]; }
  std::uint32_t number_of(const Page& page) const noexcept { return &page - pages_ + 1; }

 private:
  using Magazine = std::array<std::uint32_t, 16>;  // Page numbers, or 0.

  struct alignas(kCacheLineBytes) Core {
    Magazine spare{};
    Magazine filled{};
    std::uint64_t taken_at_refill = 0;
  };

  struct Aged {
    std::uint64_t ticks;
    std::uint32_t number;
    bool operator<(const Aged& other) const noexcept {  // The heap's top is the oldest.
      return ticks != other.ticks ? ticks > other.ticks : number > other.number;
    }
  };

  struct Depot {
    std::vector<Aged> heap;  // Reserved in full, so it never allocates.
    std::uint64_t horizon_ticks = 0;
  };

  // The rest is called under the lock.
  void stock() noexcept;
  Page* refill(Core& core) noexcept;
  Page* erase_oldest(Depot& depot) noexcept;
  void shelve(Page& page, std::uint64_t ticks) noexcept;
  void unload(Magazine& magazine) noexcept;
  Depot& depot_of(const Page& page) noexcept;

  // In page_sweep.cc.
  void sweep(Depot& depot) noexcept;
  void visit_open_pages(const Depot& depot, std::uint64_t now, const auto& visit) noexcept;
  void collect_revoked_pages() noexcept;

  Storage& storage_;
  Tables& tables_;
  std::mutex& mutex_;
  const bool coarse_;
  Page* const pages_;
  const std::uint32_t page_count_;
  std::vector<Core> cores_;
  std::vector<Depot> depots_;
  const std::size_t magazine_pages_;
  std::uint64_t taken_ = 0;  // Pages that have left a depot.
  bool stocked_ = false;
};

}  // namespace tare::compact
