#include "tracers/compact/page_pool.h"

#include <algorithm>
#include <span>
#include <utility>

#include "tracers/compact/rings.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

// Spare pages hold no events, so all of them together are kept to this fraction of the budget.
constexpr std::uint32_t kPagesPerSpare = 32;
constexpr std::uint32_t kMostMagazinePages = 16;
// A restock moves one part in this many of a depot's pages, capped so as not to stall its thread.
constexpr std::uint32_t kRestocksPerRound = 8;
constexpr std::uint32_t kMostRestockPages = 256;
constexpr int kStarvedSweeps = 4;

}  // namespace

constinit Page no_page{{.commit = kOneEvent - 1}, {}};

PagePool::PagePool(Storage& storage, Tables& tables, Notes& notes, std::mutex& mutex, bool coarse,
                   bool rings)
    : storage_(storage),
      tables_(tables),
      notes_(notes),
      mutex_(mutex),
      coarse_(coarse),
      pages_(storage.pages()),
      page_count_(storage.header().page_count),
      links_(page_count_ + 1),
      cores_(configured_cpus()),
      magazine_pages_(std::clamp<std::uint32_t>(page_count_ / cores_.size() / kPagesPerSpare, 1,
                                                kMostMagazinePages)) {
  if (rings) ring_by_core_ = assign_rings(cores_.size(), page_count_);
  const std::uint32_t depots = rings ? std::ranges::max(ring_by_core_) + 1 : 1;
  const std::uint32_t share = page_count_ / depots + 1;
  while (depots_.size() < depots) depots_.push_back({.queue = AgeQueue(share)});
  restock_pages_ = std::clamp(share / kRestocksPerRound, magazine_pages_, kMostRestockPages);
  stock();
}

Page* PagePool::take(std::uint32_t cpu) noexcept {
  Core& core = core_of(cpu);
  do {
    if (const std::uint32_t number = core.spare.pop(links_.data(), 1).first) {
      return &page_numbered(number);
    }
  } while (refill(core));
  return nullptr;
}

void PagePool::retire(std::uint32_t cpu, Page& page, std::uint64_t ticks) noexcept {
  const std::uint32_t number = number_of(page);
  store_release(page.sealed_ticks, ticks);
  links_[number].ticks = ticks;
  core_of(cpu).filled.push(links_.data(), {number, number});
}

void PagePool::reuse(std::uint32_t cpu, Page& page) noexcept {
  const std::uint32_t number = number_of(page);
  store_release(page.base_ticks, 0);
  store_release(page.commit, 0);
  core_of(cpu).spare.push(links_.data(), {number, number});
}

bool PagePool::serves(std::uint32_t cpu, const Page& page) noexcept {
  return &depot_of(page) == &depot_of(core_of(cpu));
}

void PagePool::reset_after_fork() noexcept {
  std::fill(cores_.begin(), cores_.end(), Core{});
  for (Depot& depot : depots_) {
    depot.due = {};
    depot.queue.clear();
    depot.horizon_ticks = 0;
  }
  stocked_ = false;
}

PagePool::Core& PagePool::core_of(std::uint32_t cpu) noexcept {
  const std::size_t index = cpu < cores_.size() ? cpu : cpu % cores_.size();
  std::uint64_t& word = used_cores_[index / 64];
  const std::uint64_t bit = std::uint64_t{1} << index % 64;
  if ((load_acquire(word) & bit) == 0) __atomic_fetch_or(&word, bit, __ATOMIC_ACQ_REL);
  return cores_[index];
}

PagePool::Depot& PagePool::depot_of(const Page& page) noexcept {
  if (depots_.size() == 1) return depots_.front();
  return depots_[(&page - pages_) * depots_.size() / page_count_];
}

PagePool::Depot& PagePool::depot_of(const Core& core) noexcept {
  return depots_[ring_by_core_.empty() ? 0 : ring_by_core_[&core - cores_.data()]];
}

bool PagePool::refill(Core& core) noexcept {
  Depot& depot = depot_of(core);
  store_relaxed(core.recycled_at_refill, load_relaxed(recycled_));
  const PageChain chain = depot.due.pop(links_.data(), magazine_pages_);
  if (chain.first == 0) return restock(depot);
  erase(chain);
  core.spare.push(links_.data(), chain);
  return true;
}

// The caller's push orders these stores before any later write to the pages: see dump.cc.
void PagePool::erase(PageChain chain) noexcept {
  std::uint64_t events = 0;
  std::uint64_t newest_ticks = 0;
  for (std::uint32_t number = chain.first; number != 0; number = links_[number].next) {
    Page& page = page_numbered(number);
    if (window_ != nullptr) window_->before_erasing(page, links_[number].ticks);
    events += events_of(load_relaxed(page.commit));
    newest_ticks = std::max(newest_ticks, std::exchange(links_[number].ticks, 0));
    store_release(page.base_ticks, 0);
    store_release(page.commit, 0);
  }
  if (events == 0) return;
  FileHeader& header = storage_.header();
  __atomic_fetch_add(&header.aged_out_events, events, __ATOMIC_RELAXED);
  raise_word(header.aged_out_ticks, newest_ticks);
}

bool PagePool::restock(Depot& depot) noexcept {
  const SignalSafeLock lock(mutex_, UnlessForkIsStuck{});
  if (!lock.held()) return false;
  if (!depot.due.empty()) return true;
  if (!stocked_) {
    storage_.map_child_file();
    stock();
  }
  for_each_used_core([&](Core& core) { unload(core.filled); });
  // Several tries, because the writer of the page that a sweep picks may come back to it meanwhile.
  for (int tries = 0; tries < kStarvedSweeps && depot.queue.empty(); ++tries) sweep(depot);
  PageChain chain;
  std::uint32_t count = 0;
  for (; count < restock_pages_ && !depot.queue.empty(); ++count) {
    if (depot.queue.oldest().ticks > depot.horizon_ticks) sweep(depot);
    const std::uint32_t number = depot.queue.oldest().number;
    depot.queue.pop();
    store_relaxed(count == 0 ? chain.first : links_[chain.last].next, number);
    chain.last = number;
  }
  store_relaxed(recycled_, recycled_ + count);
  if (count > 0) depot.due.push(links_.data(), chain);
  return count > 0;
}

// Touches every page, so that no event waits for a page fault.
void PagePool::stock() noexcept {
  for (Page& page : std::span(pages_, page_count_)) {
    store_relaxed(page.magic, kPageMagic);
    shelve(number_of(page), 0);
  }
  stocked_ = true;
}

void PagePool::shelve(std::uint32_t number, std::uint64_t ticks) noexcept {
  links_[number].ticks = ticks;
  depot_of(page_numbered(number)).queue.push({ticks, number});
}

// Moves a magazine's pages to their depots, bottom first: AgeQueue is quickest with the oldest
// first.
void PagePool::unload(PageStack& magazine) noexcept {
  std::uint32_t reversed = 0;
  for (std::uint32_t number = magazine.pop_all(); number != 0;) {
    const std::uint32_t next = links_[number].next;
    store_relaxed(links_[number].next, reversed);
    reversed = std::exchange(number, next);
  }
  for (; reversed != 0; reversed = links_[reversed].next) shelve(reversed, links_[reversed].ticks);
}

}  // namespace tare::compact
