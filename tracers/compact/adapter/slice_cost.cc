#include "tracers/compact/adapter/slice_cost.h"

#include <algorithm>
#include <mutex>
#include <span>
#include <stdexcept>

#include "runtime/base/clock.h"
#include "tracers/compact/page_pool.h"
#include "tracers/compact/shared_word.h"
#include "tracers/compact/system.h"

namespace tare::compact {
namespace {

constexpr std::uint64_t kTimedSlices = 2'000'000;

// Takes, fills and retires pages as a lane does.
class Slicer {
 public:
  explicit Slicer(std::uint64_t budget_bytes)
      : storage_(header_for(budget_bytes), "", 0),
        notes_(storage_, tables(), mutex_),
        pool_(storage_, tables(), notes_, mutex_, false, false) {}

  std::byte* slice(std::uint32_t bytes) {
    if (bytes_of(page_->commit) > kPageBytes - bytes) [[unlikely]]
      turn_page();
    const std::uint32_t commit = page_->commit;
    store_release(page_->commit, commit + kOneEvent + bytes);
    return page_->at(bytes_of(commit));
  }

  std::uint64_t slices_made() const {
    std::uint64_t slices = storage_.header().aged_out_events;
    for (const Page& page : std::span(storage_.pages(), storage_.header().page_count)) {
      slices += events_of(page.commit);
    }
    return slices;
  }

 private:
  static FileHeader header_for(std::uint64_t budget_bytes) {
    FileHeader header{};
    header.page_count = budget_bytes / kPageBytes;
    header.dictionary_capacity = kPageBytes;
    return header;
  }

  Tables& tables() const { return *reinterpret_cast<Tables*>(tables_.data()); }

  [[gnu::noinline]] void turn_page() {
    const std::uint32_t cpu = current_cpu();
    Page* const page = pool_.take(cpu);
    if (page == nullptr) throw std::logic_error("the pool gave no page to its only writer");
    store_relaxed(page->commit, sizeof(PageHeader));
    if (page_ != &no_page) pool_.retire(cpu, *page_, read_ticks());
    page_ = page;
  }

  std::mutex mutex_;
  Reservation tables_{sizeof(Tables)};
  Storage storage_;
  Notes notes_;
  PagePool pool_;
  Page* page_ = &no_page;
};

void make_slices(Slicer& slicer, std::uint64_t count, std::uint32_t bytes) {
  for (; count > 0; --count) {
    // So that each allocation loads and stores its state, as it would between other work.
    asm volatile("" : : "r"(slicer.slice(bytes)) : "memory");
  }
}

}  // namespace

double ns_per_slice(std::uint64_t budget_bytes, std::uint32_t slice_bytes) {
  Slicer slicer(budget_bytes);
  const std::uint64_t once_round = budget_bytes / slice_bytes;
  const std::uint64_t timed = std::max(kTimedSlices, once_round);
  make_slices(slicer, once_round, slice_bytes);
  const std::uint64_t start_ns = monotonic_ns();
  make_slices(slicer, timed, slice_bytes);
  const std::uint64_t elapsed_ns = monotonic_ns() - start_ns;
  if (slicer.slices_made() != once_round + timed) throw std::logic_error("the pool lost slices");
  return static_cast<double>(elapsed_ns) / static_cast<double>(timed);
}

}  // namespace tare::compact
