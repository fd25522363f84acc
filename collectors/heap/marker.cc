#include "collectors/heap/marker.h"

#include "collectors/heap/stack_claims.h"

namespace tare::gc {
namespace {

constexpr std::uint64_t kWorkPerEntry = 32;
constexpr std::uint64_t kWorkPerStack = 64;
constexpr std::uint64_t kWorkPerReference = 128;
// How often a marker reports its progress and looks whether the pool has run dry.
constexpr std::uint64_t kWorkPerRound = 32 << 10;

// Writes one entry past the new top, to save a branch that is hard to predict.
[[gnu::always_inline]] inline GreyEntry* push_slot(GreyEntry* top, void* const* slot) noexcept {
  *top = reinterpret_cast<GreyEntry>(load_shared(slot));
  return top + (*top != 0 ? 1 : 0);
}

[[gnu::always_inline]] inline GreyEntry* push_slots(GreyEntry* top, const std::byte* start,
                                                    PointerMask mask) noexcept {
  const auto* slots = reinterpret_cast<void* const*>(start);
  for (; mask != 0; mask &= mask - 1) top = push_slot(top, slots + std::countr_zero(mask));
  return top;
}

}  // namespace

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
    if (size() > kSpillAbove) give_oldest(MarkPool::kPacketEntries);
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
  while (fetched->size != 0 || (size() != 0 && tally.work < budget)) {
    fetching->size = 0;
    if (tally.work < budget) mark_batch(*fetching, tally);
    scan_batch(*fetched, tally);
    std::swap(fetching, fetched);
  }
  pool_.count(tally.work, tally.marked_bytes);
  return tally.work;
}

[[gnu::always_inline]] inline void Marker::mark_batch(Batch& batch, Tally& tally) noexcept {
  const AddressMap map = pool_.space().map();
  const Mark black = pool_.space().colour();
  const std::size_t count = std::min(size(), kBatchEntries);
  GreyEntry* top = top_;
  top_ -= count;
  Batch::Item* next = batch.items.data();
  std::uint64_t marked_bytes = 0;
  for (const GreyEntry* const end = top_; top != end;) {
    GreyEntry entry = *--top;
    auto* address = reinterpret_cast<std::byte*>(entry & ~kScanTag);
    const PageInfo& page = map.page_of(address);
    Mark* mark = map.mark_of(address, page);
    if ((entry & kScanTag) == 0) [[likely]] {
      if (load_mark(mark) == black || !blacken(mark, black, page)) continue;
      marked_bytes += page.object_bytes;
      entry = reinterpret_cast<GreyEntry>(map.start_of_object(address, page));
    }
    // Whether an object has pointers is hard to predict, so this has no branch: one that has none
    // is overwritten by the next, and its mark, which is at hand, is prefetched in its place.
    const auto has_pointers = static_cast<std::uintptr_t>(page.layout != nullptr);
    const auto at_hand = reinterpret_cast<std::uintptr_t>(mark);
    __builtin_prefetch(reinterpret_cast<void*>(
        at_hand + (((entry & ~kScanTag) + page.first_pointer - at_hand) & (0 - has_pointers))));
    *next = {entry, &page};
    next += has_pointers;
  }
  batch.size = static_cast<std::size_t>(next - batch.items.data());
  tally.work += count * kWorkPerEntry;
  tally.marked_bytes += marked_bytes;
}

[[gnu::always_inline]] inline void Marker::scan_batch(const Batch& batch, Tally& tally) noexcept {
  GreyEntry* top = top_;
  for (const auto [entry, page] : std::span(batch.items.data(), batch.size)) {
    if (top > stack_.data() + kSpillAbove) [[unlikely]] {
      top_ = top;
      give_oldest(size() - kSpillAbove + MarkPool::kPacketEntries);
      top = top_;
    }
    const Layout& layout = *page->layout;
    auto* from = reinterpret_cast<std::byte*>(entry & ~kScanTag);
    std::byte* object = from;
    if ((entry & kScanTag) != 0) [[unlikely]] {
      object = pool_.space().map().start_of_object(from, *page);
    }
    if (from == object) [[likely]] {
      top = push_slots(top, object, layout.fixed_pointers);
      if (layout.element_pointers == 0) [[likely]] {
        continue;
      }
      from += layout.fixed_bytes;
    }
    top_ = top;
    tally.work += scan_piece(from, object + page->object_bytes, layout);
    top = top_;
  }
  top_ = top;
}

// A slot's padding is zero, so scanning to its end is as good as knowing the array's length.
std::uint64_t Marker::scan_piece(std::byte* from, const std::byte* end,
                                 const Layout& layout) noexcept {
  const std::size_t stride = layout.element_bytes;
  GreyEntry* top = top_;
  auto bytes = static_cast<std::size_t>(end - from);
  if (bytes > kPieceBytes) {
    const std::size_t piece = std::max<std::size_t>(kPieceBytes / stride, 1) * stride;
    if (piece + stride <= bytes) {
      *top++ = reinterpret_cast<GreyEntry>(from + piece) | kScanTag;
      bytes = piece;
    }
  }
  if (stride == kWordBytes) {
    const auto* slots = reinterpret_cast<void* const*>(from);
    // Backwards, so that they pop in order, which is often the order of their addresses.
    for (std::size_t index = bytes / kWordBytes; index-- != 0;) top = push_slot(top, slots + index);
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
