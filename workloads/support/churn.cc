#include "workloads/support/churn.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "runtime/base/units.h"

namespace tare {

// The harness declares both parameters, and refuses a bad `heap`.
std::uint64_t room_in_live_sizes(const Settings& settings, std::uint64_t live_bytes) {
  if (!settings.has("headroom")) return 1;
  double room = static_cast<double>(settings.count("headroom", 1, 10'000)) / 100;
  const std::string& heap = settings.text("heap");
  if (heap.ends_with('x')) {
    room = parse_number(heap.substr(0, heap.size() - 1)).value_or(0) - 1;
  } else if (const auto bytes = parse_bytes(heap)) {
    room = static_cast<double>(*bytes) / static_cast<double>(live_bytes) - 1;
  }
  return static_cast<std::uint64_t>(std::clamp(std::ceil(room), 1.0, 16.0));
}

std::uint64_t churn_bytes(const Settings& settings, std::uint64_t live_bytes) {
  return std::max(settings.count("churn", 1, 1'000'000) * live_bytes,
                  settings.bytes("min_churn", 0, 1024 * kGiB));
}

}  // namespace tare
