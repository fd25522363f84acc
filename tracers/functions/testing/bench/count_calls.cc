// Prints how many calls were written to a trace, the bytes of each, and how many milliseconds of
// them it still holds.
#include <algorithm>
#include <cstdio>

#include "tracers/compact/reader/reader.h"

int main(int /*count*/, char** arguments) {
  const tare::compact::Reader reader{std::string(arguments[1])};
  const tare::compact::Totals& totals = reader.totals();
  std::uint64_t first_ns = 0;
  std::uint64_t last_ns = 0;
  reader.read(tare::compact::Order::kByTime, [&](const tare::compact::Record& record) {
    if (first_ns == 0 && !record.pinned) first_ns = record.utc_ns;
    last_ns = record.utc_ns;
  });
  std::printf("%lu %.2f %.1f\n", (totals.readable_events + totals.aged_out_events) / 2,
              2.0 * static_cast<double>(totals.occupied_bytes) /
                  static_cast<double>(totals.readable_events),
              static_cast<double>(last_ns - first_ns) / 1e6);
  return totals.lost_events == 0 && totals.damage.empty() ? 0 : 1;
}
