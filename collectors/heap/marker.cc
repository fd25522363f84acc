#include "collectors/heap/marker.h"

#include "collectors/heap/stack_claims.h"

namespace tare::gc {
namespace {

constexpr std::uint64_t kWorkPerEntry = 32;
constexpr std::uint64_t kWorkPerStack = 64;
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
                       (share.end_global - share.first_global) * kWordBytes;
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
  pool_.count(work, 0);
  return work;
}

std::uint64_t Marker::drain(std::uint64_t budget) noexcept {
  struct Prefetched {
    GreyEntry entry;
    Mark* mark;
    const PageInfo* page;
  };
  std::array<Prefetched, kQueueEntries> queue;
  std::size_t queued = 0;
  std::size_t served = 0;

  const AddressMap map = pool_.space().map();
  const Mark black = pool_.space().colour();
  GreyEntry* const bottom = stack_.data();
  GreyEntry* top = top_;
  std::uint64_t work = 0;
  std::uint64_t marked_bytes = 0;

  while (work < budget) {
    while (top != bottom && queued - served < kQueueEntries) {
      const GreyEntry entry = *--top;
      const void* address = reinterpret_cast<void*>(entry);
      const PageInfo& page = map.page_of(address);
      Mark* mark = map.mark_of(address, page);
      __builtin_prefetch(mark);
      __builtin_prefetch(page.layout != nullptr ? address : mark);
      queue[queued++ % kQueueEntries] = {entry, mark, &page};
    }
    if (queued == served) break;
    const auto [entry, mark, page] = queue[served++ % kQueueEntries];
    work += kWorkPerEntry;

    auto* from = reinterpret_cast<std::byte*>(entry & ~kScanTag);
    std::byte* object = from;
    if ((entry & kScanTag) == 0) [[likely]] {
      if (load_mark(mark) == black || !blacken(mark, black, *page)) continue;
      marked_bytes += page->object_bytes;
      if (page->layout == nullptr) continue;
    } else {
      object = map.start_of_object(from, *page);
    }

    if (top > bottom + kSpillAbove) [[unlikely]] {
      top_ = top;
      give_oldest(size() - kSpillAbove + MarkPool::kPacketEntries);
      top = top_;
    }
    const Layout& layout = *page->layout;
    if (from == object) [[likely]] {
      top = push_slots(top, object, layout.fixed_pointers);
      if (layout.element_pointers == 0) [[likely]] {
        continue;
      }
      from += layout.fixed_bytes;
    }
    top_ = top;
    work += scan_piece(from, object + page->object_bytes, layout);
    top = top_;
  }

  while (queued != served) *top++ = queue[--queued % kQueueEntries].entry;
  top_ = top;
  pool_.count(work, marked_bytes);
  return work;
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
