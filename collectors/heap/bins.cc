#include "collectors/heap/bins.h"

#include <map>
#include <mutex>
#include <stdexcept>
#include <tuple>

namespace tare::gc {

std::uint32_t assign_bins(const Layout& layout) {
  using Key = std::tuple<std::uint32_t, PointerMask, std::uint32_t, PointerMask>;
  static std::mutex mutex;
  static std::map<Key, std::uint32_t> assigned;
  static std::uint32_t next_bin = kFirstPointerFreeBin + kSizeClasses;

  const Key key{layout.fixed_bytes, layout.fixed_pointers, layout.element_bytes,
                layout.element_pointers};
  const std::lock_guard lock(mutex);
  if (const auto found = assigned.find(key); found != assigned.end()) return found->second;
  const std::uint32_t count = layout.element_bytes == 0 ? 1 : kSizeClasses;
  if (next_bin + count > kMostBins) {
    throw std::length_error("the collected heap has too many different layouts");
  }
  assigned.emplace(key, next_bin);
  next_bin += count;
  return next_bin - count;
}

}  // namespace tare::gc
