#include "collectors/heap/marker.h"

#include "collectors/heap/stack_claims.h"

namespace tare::gc {
namespace {

constexpr std::uint64_t kWorkPerEntry = 32;
constexpr std::uint64_t kWorkPerStack = 64;
constexpr std::uint64_t kWorkPerReference = 128;
// How often a marker reports its progress and looks whether the pool has run dry.
constexpr std::uint64_t kWorkPerRound = 128 << 10;

constexpr std::size_t kBatchEntries = 32;
// Each entry of a batch can lead to a whole block. So once a marker is this far past its budget, it
// pushes the rest of the batch back. Fetching alone never costs this much, so it always makes
// progress.
constexpr std::uint64_t kMostOvershoot = 2 * kBatchEntries * kWorkPerEntry;
// Objects are mostly made after those that they point to, so marking walks down through memory.
constexpr std::size_t kPrefetchBelowBytes = 256;

[[gnu::always_inline]] inline GreyEntry* push_slot(GreyEntry* top, void* const* slot) noexcept {
  if (void* object = load_shared(slot)) *top++ = reinterpret_cast<GreyEntry>(object);
  return top;
}

[[gnu::always_inline]] inline GreyEntry* push_slots(GreyEntry* top, const std::byte* start,
                                                    PointerMask mask) noexcept {
  const auto* slots = reinterpret_cast<void* const*>(start);
  for (; mask != 0; mask &= mask - 1) top = push_slot(top, slots + std::countr_zero(mask));
  return top;
}

}  // namespace

// Entries whose objects and marks are being prefetched.
struct Marker::Batch {
  struct Item {
    std::byte* object;
    Mark* mark;
    const PageInfo* page;
  };
  // Objects with pointers fill this from the front, and those without from the back.
  std::array<Item, kBatchEntries> items;
  std::size_t with_pointers = 0;
  std::size_t without_pointers = 0;
};

// Pushes an object's pointers on one of two stacks, by whether they point into its block.
struct Marker::Sorter {
  static GreyEntry load(const std::byte* object, std::size_t word) noexcept {
    return reinterpret_cast<GreyEntry>(load_shared(reinterpret_cast<void* const*>(object) + word));
  }
  [[gnu::always_inline]] void add_all(const std::byte* object, PointerMask mask) noexcept {
    for (; mask != 0; mask &= mask - 1) {
      const GreyEntry entry = load(object, static_cast<unsigned>(std::countr_zero(mask)));
      if ((entry ^ in_block) < kBlockBytes) {
        *near_top++ = entry;
      } else if (entry != 0) {
        *far_top++ = entry;
      }
    }
  }

  GreyEntry in_block;
  GreyEntry* near_top;
  GreyEntry* far_top;
};

std::uint64_t Marker::mark(std::uint64_t budget) noexcept {
  bool holder = false;
  std::uint64_t done = 0;
  while (done < budget) {
    if (size() == 0) {
      const std::optional<MarkPool::Share> share = pool_.take(top_, holder);
      if (!share) break;
      holder = true;
      top_ += share->entries;
      if (share->entries == 0) done += scan_roots(*share);
    } else if (size() > 1 && !pool_.has_work()) {
      give_oldest(size() / 2);
    }
    if (done < budget) done += drain(std::min(budget - done, kWorkPerRound));
  }
  if (!holder) return 0;
  give_oldest(size());
  pool_.let_go();
  return done;
}

std::uint64_t Marker::scan_roots(const MarkPool::Share& share) noexcept {
  std::uint64_t work = (share.end_stack - share.first_stack) * kWorkPerStack +
                       (share.end_global - share.first_global) * kWordBytes +
                       share.references * kWorkPerReference;
  const auto push = [&](void* object) {
    make_room();
    *top_++ = reinterpret_cast<GreyEntry>(object);
    work += kWordBytes;
  };
  World& world = pool_.world();
  const StackClaims claims(pool_.space().cycles_begun());
  for (std::size_t index = share.first_stack; index < share.end_stack; ++index) {
    RootStack& stack = world.stacks()[index];
    if (claims.try_claim(stack)) claims.scan(stack, push);
  }
  world.globals().for_each_slot(share.first_global, share.end_global, [&](void** slot) {
    if (void* object = load_shared(slot)) push(object);
  });
  if (share.references != 0) pool_.references().visit(share.references, push);
  pool_.count(work, 0);
  return work;
}

std::uint64_t Marker::drain(std::uint64_t budget) noexcept {
  std::array<Batch, 2> batches;
  Batch* fetching = batches.data();
  Batch* fetched = fetching + 1;
  Tally tally;
  while (fetched->with_pointers + fetched->without_pointers != 0 ||
         (size() != 0 && tally.work < budget)) {
    fetching->with_pointers = fetching->without_pointers = 0;
    if (tally.work < budget) fetch_batch(*fetching, tally);
    mark_batch(*fetched, budget, tally);
    std::swap(fetching, fetched);
  }
  pool_.count(tally.work, tally.marked_bytes);
  return tally.work;
}

[[gnu::always_inline]] inline void Marker::fetch_batch(Batch& batch, Tally& tally) noexcept {
  const AddressMap map = pool_.space().map();
  const std::size_t most = std::min(size(), kBatchEntries);
  GreyEntry* top = top_;
  std::size_t with = 0;
  std::size_t count = 0;
  for (; count != most && (top[-1] & kScanTag) == 0; ++count) {
    const auto* address = reinterpret_cast<std::byte*>(*--top);
    const PageInfo& page = map.page_of(address);
    const std::size_t index = map.index_in_span(address, page);
    Mark* mark = map.marks_of_span(page.first_page) + index;
    std::byte* object = map.start_of_page(page.first_page) + index * page.object_bytes;
    __builtin_prefetch(mark);
    // Whether an object has pointers is hard to predict, so this has no branch. For an object with
    // none, it prefetches the PageInfo instead, which is already cached.
    const auto has_pointers = static_cast<std::uintptr_t>(page.layout != nullptr);
    const auto choose = [&](std::uintptr_t yes, std::uintptr_t no) {
      return no + ((yes - no) & (0 - has_pointers));
    };
    __builtin_prefetch(reinterpret_cast<void*>(
        choose(reinterpret_cast<std::uintptr_t>(object + page.first_pointer),
               reinterpret_cast<std::uintptr_t>(&page))));
    batch.items[choose(with, kBatchEntries - 1 - (count - with))] = {object, mark, &page};
    with += has_pointers;
  }
  batch.with_pointers = with;
  batch.without_pointers = count - with;
  tally.work += count * kWorkPerEntry;
  top_ = top;
  if (count != most) [[unlikely]] {
    auto* from = reinterpret_cast<std::byte*>(*--top_ & ~kScanTag);
    make_room();
    tally.work += kWorkPerEntry + scan_piece(from, map.page_of(from));
  }
}

[[gnu::always_inline]] inline void Marker::mark_batch(const Batch& batch, std::uint64_t budget,
                                                      Tally& tally) noexcept {
  const Mark black = pool_.space().colours().old();
  const Mark white = pool_.space().colours().white();
  const std::span items(batch.items);
  std::uint64_t marked_bytes = 0;
  for (const Batch::Item& item : items.last(batch.without_pointers)) {
    if ((load_mark(item.mark) & white) == 0) continue;
    const std::uint64_t bytes = item.page->object_bytes;
    if (blacken(item.mark, black, *item.page)) marked_bytes += bytes;
  }
  for (const Batch::Item& item : items.first(batch.with_pointers)) {
    const PageInfo& page = *item.page;
    make_room();
    // Check the mark first. The page of a stale past-the-end pointer may have been changing, which
    // makes `object` meaningless.
    if ((load_mark(item.mark) & white) == 0) continue;
    if (tally.work > budget + kMostOvershoot) [[unlikely]] {
      *top_++ = reinterpret_cast<GreyEntry>(item.object);
      continue;
    }
    if (page.layout->element_pointers == 0 && page.object_bytes <= kMostRacedBytes) [[likely]] {
      marked_bytes += page.object_bytes;
      store_mark(item.mark, black);
      scan_struct(item.object, page, budget, tally);
    } else if (blacken(item.mark, black, page)) {
      marked_bytes += page.object_bytes;
      tally.work += scan_piece(item.object, page);
    }
  }
  tally.marked_bytes += marked_bytes;
}

[[gnu::always_inline]] inline void Marker::scan_struct(std::byte* object, const PageInfo& page,
                                                       std::uint64_t budget,
                                                       Tally& tally) noexcept {
  const PointerMask pointers = page.layout->fixed_pointers;
  Sorter sorter{reinterpret_cast<GreyEntry>(object), near_.data(), top_};
  sorter.add_all(object, pointers);
  top_ = sorter.far_top;
  if (sorter.near_top == near_.data()) return;
  const std::uint64_t objects = mark_block(sorter.near_top, page, budget / kWorkPerEntry);
  tally.work += objects * kWorkPerEntry;
  tally.marked_bytes += objects * page.object_bytes;
}

[[gnu::noinline]] std::uint64_t Marker::mark_block(GreyEntry* near_top, const PageInfo& page,
                                                   std::uint64_t most) noexcept {
  const AddressMap& map = pool_.space().map();
  const Mark black = pool_.space().colours().old();
  const Mark white = pool_.space().colours().white();
  Mark* const marks = map.marks_of_span(page.first_page);
  const auto span = reinterpret_cast<GreyEntry>(map.start_of_page(page.first_page));
  const std::uint64_t reciprocal = page.reciprocal;
  const std::size_t last = std::bit_width(page.layout->fixed_pointers) - 1;
  const PointerMask before_last = page.layout->fixed_pointers ^ PointerMask { 1 } << last;
  Sorter sorter{near_[0], near_top, top_};
  std::uint64_t left = most;
  do {
    // An object's last pointer is followed without a trip through the stack.
    for (GreyEntry entry = *--sorter.near_top;;) {
      const std::uint64_t quotient = (entry - span) * reciprocal;
      // An interior or distant pointer goes on the main stack, as do all once the budget is spent.
      if ((entry ^ sorter.in_block) >= kBlockBytes || !PageInfo::is_whole(quotient) || left == 0) {
        if (entry != 0) *sorter.far_top++ = entry;
        break;
      }
      Mark* mark = marks + (quotient >> PageInfo::kReciprocalShift);
      if ((load_mark(mark) & white) == 0) break;
      store_mark(mark, black);
      --left;
      const auto* object = reinterpret_cast<std::byte*>(entry);
      __builtin_prefetch(object - kPrefetchBelowBytes);
      __builtin_prefetch(mark - kCacheLineBytes);
      sorter.add_all(object, before_last);
      entry = Sorter::load(object, last);
    }
  } while (sorter.near_top != near_.data());
  top_ = sorter.far_top;
  return most - left;
}

// A slot's padding is zero, so scanning to its end is as good as knowing the array's length.
std::uint64_t Marker::scan_piece(std::byte* from, const PageInfo& page) noexcept {
  const Layout& layout = *page.layout;
  std::byte* object = pool_.space().map().start_of_object(from, page);
  GreyEntry* top = top_;
  if (from == object) {
    top_ = top = push_slots(top, object, layout.fixed_pointers);
    if (layout.element_pointers == 0) return 0;
    from += layout.fixed_bytes;
  }
  const std::size_t stride = layout.element_bytes;
  auto bytes = static_cast<std::size_t>(object + page.object_bytes - from);
  if (bytes > kPieceBytes) {
    const std::size_t piece = std::max<std::size_t>(kPieceBytes / stride, 1) * stride;
    if (piece + stride <= bytes) {
      *top++ = reinterpret_cast<GreyEntry>(from + piece) | kScanTag;
      bytes = piece;
    }
  }
  if (stride == kWordBytes) {
    const auto* slots = reinterpret_cast<void* const*>(from);
    for (std::size_t index = 0; index < bytes / kWordBytes; ++index)
      top = push_slot(top, slots + index);
  } else {
    for (std::size_t at = 0; at + stride <= bytes; at += stride) {
      top = push_slots(top, from + at, layout.element_pointers);
    }
  }
  top_ = top;
  return std::min(bytes, kPieceBytes);
}

void Marker::give_oldest(std::size_t count) noexcept {
  if (count == 0) return;
  pool_.give({stack_.data(), count});
  top_ = std::copy(stack_.data() + count, top_, stack_.data());
}

}  // namespace tare::gc
