// A bin is one layout at one size. Every span serves one bin, so objects need no header.
//
// Bins are numbered for the whole process, in this order:
//   kSizeClasses that stay empty, where a layout that has no number yet lands;
//   kSizeClasses that all pointer-free layouts share;
//   for each other layout, one if its size is fixed and kSizeClasses if it has elements.
#pragma once

#include <atomic>

#include "collectors/heap/size_classes.h"
#include "tare/layout.h"

namespace tare::gc {

inline constexpr std::uint32_t kFirstPointerFreeBin = kSizeClasses;
inline constexpr std::uint32_t kMostBins = 32768;

// The first bin of a layout with pointers, or 0 until its first allocation.
template <const Layout& kLayout>
inline std::atomic<std::uint32_t> first_bin_of{0};

// Equal layouts get the same bins. Throws std::length_error when kMostBins are taken.
std::uint32_t assign_bins(const Layout& layout);

}  // namespace tare::gc
