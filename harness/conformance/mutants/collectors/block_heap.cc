#include "harness/conformance/mutants/collectors/block_heap.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "harness/conformance/mutants/collectors/flaw.h"
#include "runtime/base/units.h"

namespace tare::conformance::collectors {
namespace {

constexpr std::uint64_t kReservedBytes = 4 * kGiB;
constexpr std::size_t kNoBlock = std::numeric_limits<std::size_t>::max();

// Four sizes to each power of two.
std::size_t slot_bytes_for(std::size_t bytes) {
  if (has("unaligned") && bytes < 2 * kWordBytes) return bytes;
  if (has("size-class-too-small") && bytes > 128) --bytes;
  const std::size_t step = std::max(kWordBytes, std::bit_floor(bytes) / 4);
  return (bytes + step - 1) / step * step;
}

}  // namespace

BlockHeap::BlockHeap(std::uint64_t limit_bytes)
    : most_blocks_((limit_bytes != 0 ? std::min(limit_bytes, kReservedBytes) : kReservedBytes) /
                   kBytesWithTables),
      memory_(kReservedBytes, gc::Reservation::Pages::kHuge) {}

BlockHeap::Object BlockHeap::take(const Layout& layout, std::size_t bytes, bool marking) {
  if (has("size-cut-to-32-bits")) bytes = static_cast<std::uint32_t>(bytes);
  const Layout* scanned = layout.has_pointers() ? &layout : nullptr;
  const bool large = bytes > kMostSmallBytes;
  const Object object = large ? take_large(scanned, bytes) : take_small(scanned, bytes);
  if (object.start == nullptr) return object;
  const bool born_white = (large ? has("white-large-allocation") : has("white-allocation")) ||
                          (has("born-white-at-wrap") && epoch_ == 0);
  *object.colour = marking && born_white ? white() : black_;
  if ((large ? has("epoch-wraps-onto-large") : has("epoch-wraps-onto-new")) && !marking &&
      unswept_ == 0) {
    *object.colour = kNew;
  }
  if (large ? has("large-count-wraps") && ++large_serial_ == 0
            : has("allocation-count-wraps") && ++serial_ == 0) {
    *object.colour = kFree;
  }
  return object;
}

BlockHeap::Object BlockHeap::take_small(const Layout* layout, std::size_t bytes) {
  const std::size_t slot_bytes = slot_bytes_for(bytes);
  Bin& bin = bins_[{layout, slot_bytes}];
  for (;; bin.erase(bin.begin())) {
    if (bin.empty()) sweep(16);
    if (bin.empty()) {
      const std::size_t index = take_blocks(1, false);
      if (index == kNoBlock) return {};
      blocks_[index] = {.layout = layout,
                        .slot_bytes = slot_bytes,
                        .first = index,
                        .colours = std::vector<std::uint8_t>(kBlockBytes / slot_bytes),
                        .bin = &bin};
      bin.insert(index);
    }
    Block& block = blocks_[*bin.begin()];
    for (; block.cursor < block.colours.size(); ++block.cursor) {
      if (block.colours[block.cursor] != kFree) continue;
      std::byte* start = start_of_block(block.first) + block.cursor * slot_bytes;
      std::memset(start, 0, has("tail-not-zeroed") ? bytes & ~(kWordBytes - 1) : slot_bytes);
      return {start, slot_bytes, layout, &block.colours[block.cursor]};
    }
  }
}

BlockHeap::Object BlockHeap::take_large(const Layout* layout, std::size_t bytes) {
  if (bytes > capacity_bytes()) return {};
  const std::size_t count = (bytes + kBlockBytes - 1) / kBlockBytes;
  sweep(16 * count);
  const std::size_t touched_blocks = blocks_.size();
  const std::size_t first = take_blocks(count, true);
  if (first == kNoBlock) return {};
  for (std::size_t index = first; index < first + count; ++index) {
    blocks_[index] = {.layout = layout, .slot_bytes = bytes, .first = first};
  }
  blocks_[first].colours.resize(1);
  if (first < touched_blocks && !has("large-not-zeroed")) {
    std::memset(start_of_block(first), 0, bytes);
  }
  return {start_of_block(first), bytes, layout, blocks_[first].colours.data()};
}

std::size_t BlockHeap::take_blocks(std::size_t count, bool large) {
  std::size_t first = kNoBlock;
  std::size_t run = 0;
  for (const std::size_t index : free_blocks_) {
    if (run == 0 || index != first + run) {
      first = index;
      run = 0;
    }
    if (++run < count) continue;
    free_blocks_.erase(free_blocks_.find(first), free_blocks_.upper_bound(index));
    return first;
  }
  if (large && has("limit-ignores-large")) uncounted_blocks_ += count;
  if (blocks_.size() + count > most_blocks_ + uncounted_blocks_) return kNoBlock;
  blocks_.resize(blocks_.size() + count);
  return blocks_.size() - count;
}

BlockHeap::Object BlockHeap::find(const void* address) {
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(address) -
                             reinterpret_cast<std::uintptr_t>(start_of_block(0));
  if (offset / kBlockBytes >= blocks_.size()) return {};
  if (blocks_[offset / kBlockBytes].slot_bytes == 0) return {};
  Block& block = blocks_[blocks_[offset / kBlockBytes].first];
  const std::size_t slot = (offset - block.first * kBlockBytes) / block.slot_bytes;
  if (slot >= block.colours.size() || block.colours[slot] == kFree) return {};
  return {start_of_block(block.first) + slot * block.slot_bytes, block.slot_bytes, block.layout,
          &block.colours[slot]};
}

void BlockHeap::begin_sweep() { unswept_ = blocks_.size(); }

bool BlockHeap::sweep(std::size_t blocks) {
  for (; blocks != 0 && unswept_ != 0; --blocks) sweep_block(--unswept_);
  return unswept_ != 0;
}

void BlockHeap::sweep_block(std::size_t index) {
  Block& block = blocks_[index];
  if (block.colours.empty()) return;
  const std::uint8_t also_white = epoch_ != 0 ? kNew : white();
  std::ranges::replace_if(
      block.colours, [&](std::uint8_t colour) { return colour == white() || colour == also_white; },
      kFree);
  block.cursor = 0;
  const auto free_slots = static_cast<std::size_t>(std::ranges::count(block.colours, kFree));
  const bool small = block.bin != nullptr;
  if (small && free_slots != 0) block.bin->insert(index);
  if (free_slots < block.colours.size() || (small && has("blocks-keep-their-size"))) return;
  if (small) block.bin->erase(index);
  const std::size_t end = index + (block.slot_bytes + kBlockBytes - 1) / kBlockBytes;
  for (; index < end; ++index) {
    blocks_[index] = {};
    if (small || !has("large-never-reused")) free_blocks_.insert(index);
  }
}

}  // namespace tare::conformance::collectors
