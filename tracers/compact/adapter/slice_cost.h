// Times the page allocator alone: taking pages from magazines, and bumping slices off each page.
#pragma once

#include <cstdint>

#include "tracers/compact/format.h"

namespace tare::compact {

inline constexpr std::uint32_t kMostSliceBytes = kPageBytes - sizeof(PageHeader);

// The sustained time of one allocation on this thread, from a private pool whose pages are all
// being recycled. Throws std::logic_error if the pool's count of slices is not the number made.
double ns_per_slice(std::uint64_t budget_bytes, std::uint32_t slice_bytes);

}  // namespace tare::compact
