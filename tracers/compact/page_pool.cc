#include "tracers/compact/page_pool.h"

#include <algorithm>
#include <span>

#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

// Spare pages hold no events, so all of them together are kept to this fraction of the budget.
constexpr std::size_t kPagesPerSpare = 32;

}  // namespace

PagePool::PagePool(Storage& storage, Tables& tables, std::mutex& mutex, bool coarse, bool rings)
    : storage_(storage),
      tables_(tables),
      mutex_(mutex),
      coarse_(coarse),
      pages_(storage.pages()),
      page_count_(storage.header().page_count),
      cores_(configured_cpus()),
      depots_(rings ? cores_.size() : 1),
      magazine_pages_(std::clamp<std::size_t>(page_count_ / cores_.size() / kPagesPerSpare, 1,
                                              Magazine().size())) {
  for (Depot& depot : depots_) depot.heap.reserve(page_count_ / depots_.size() + 1);
  stock();
}

Page* PagePool::take() noexcept {
  Core& core = cores_[current_cpu() % cores_.size()];
  for (std::uint32_t& slot : std::span(core.spare).first(magazine_pages_ - 1)) {
    if (load_relaxed(slot) == 0) continue;
    if (const std::uint32_t number = exchange_word(slot, 0)) return &page_numbered(number);
  }
  const SignalSafeLock lock(mutex_);
  return refill(core);
}

void PagePool::retire(Page& page, std::uint64_t ticks) noexcept {
  store_release(page.sealed_ticks, ticks);
  Core& core = cores_[current_cpu() % cores_.size()];
  for (std::uint32_t& slot : std::span(core.filled).first(magazine_pages_)) {
    if (load_relaxed(slot) == 0 && replace_word(slot, 0, number_of(page))) return;
  }
  const SignalSafeLock lock(mutex_);
  unload(core.filled);
  shelve(page, ticks);
}

void PagePool::reset_after_fork() noexcept {
  std::fill(cores_.begin(), cores_.end(), Core{});
  for (Depot& depot : depots_) {
    depot.heap.clear();
    depot.horizon_ticks = 0;
  }
  stocked_ = false;
}

// Touches every page, so that no event waits for a page fault.
void PagePool::stock() noexcept {
  for (Page& page : std::span(pages_, page_count_)) {
    store_relaxed(page.magic, kPageMagic);
    shelve(page, 0);
  }
  stocked_ = true;
}

Page* PagePool::refill(Core& core) noexcept {
  if (!stocked_) {
    storage_.map_child_file();
    stock();
  }
  Depot& depot = depots_[(&core - cores_.data()) % depots_.size()];
  unload(core.filled);
  core.taken_at_refill = taken_;
  Page* const first = erase_oldest(depot);
  // Only the lock's holder fills a spare slot, so one that is seen empty stays so.
  for (std::uint32_t& slot : std::span(core.spare).first(magazine_pages_ - 1)) {
    if (depot.heap.empty()) break;
    if (load_relaxed(slot) == 0) store_release(slot, number_of(*erase_oldest(depot)));
  }
  return first;
}

Page* PagePool::erase_oldest(Depot& depot) noexcept {
  if (depot.heap.empty() || depot.heap.front().ticks > depot.horizon_ticks) sweep(depot);
  if (depot.heap.empty()) return nullptr;
  std::pop_heap(depot.heap.begin(), depot.heap.end());
  const Aged oldest = depot.heap.back();
  depot.heap.pop_back();
  ++taken_;

  Page& page = page_numbered(oldest.number);
  // A dump that copies any byte written after this will find base_ticks changed: see dump.cc.
  if (exchange_word(page.base_ticks, 0) != 0 && events_of(page.commit) > 0) {
    FileHeader& header = storage_.header();
    store_relaxed(header.aged_out_events, header.aged_out_events + events_of(page.commit));
    store_relaxed(header.aged_out_ticks, std::max(header.aged_out_ticks, oldest.ticks));
  }
  store_relaxed(page.sealed_ticks, 0);
  return &page;
}

void PagePool::shelve(Page& page, std::uint64_t ticks) noexcept {
  std::vector<Aged>& heap = depot_of(page).heap;
  heap.push_back({ticks, number_of(page)});
  std::push_heap(heap.begin(), heap.end());
}

void PagePool::unload(Magazine& magazine) noexcept {
  for (std::uint32_t& slot : magazine) {
    const std::uint32_t number = load_relaxed(slot) == 0 ? 0 : exchange_word(slot, 0);
    if (number != 0) shelve(page_numbered(number), page_numbered(number).sealed_ticks);
  }
}

PagePool::Depot& PagePool::depot_of(const Page& page) noexcept {
  if (depots_.size() == 1) return depots_.front();
  return depots_[(&page - pages_) * depots_.size() / page_count_];
}

}  // namespace tare::compact
