// A bin is one layout at one size. Every span serves one bin, so objects need no header.
//
// Bins are numbered for the whole process, in this order:
// - 0, whose cache is always empty, so that a bin with no number yet takes the slow path;
// - kSizeClasses bins that pointer-free layouts share, then as many for the packed ones;
// - the bins of layouts with pointers, each as it is first used.
#pragma once

#include <array>
#include <atomic>

#include "collectors/heap/size_classes.h"
#include "tare/layout.h"

namespace tare::gc {

inline constexpr std::uint32_t kFirstPointerFreeBin = 1;
inline constexpr std::uint32_t kFirstPackedPointerFreeBin = kFirstPointerFreeBin + kSizeClasses;
inline constexpr std::uint32_t kFirstBinWithPointers = kFirstPackedPointerFreeBin + kSizeClasses;
// Each thread has a table of caches for this many bins, which takes memory only where it is used.
// Later bins are looked up in a hash table, on the slow path.
inline constexpr std::uint32_t kTabledBins = 1 << 17;

// Both are 0 until the bin's first allocation.
struct BinNumber {
  std::atomic<std::uint32_t> in_table{0};  // Stays 0 for a bin past kTabledBins.
  std::atomic<std::uint32_t> number{0};
};

// The bins of a layout with pointers: one if its size is fixed, and otherwise one per size class.
template <const Layout& kLayout>
inline constinit std::array<BinNumber, kLayout.element_bytes == 0 ? 1 : kSizeClasses> bins_of{};

// Gives `bin` its number. Equal layouts get the same number for the same size.
void assign_bin(BinNumber& bin, const Layout& layout, std::size_t slot_bytes);

}  // namespace tare::gc
