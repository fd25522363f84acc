#include "workloads/shapes/read_back_check.h"

#include <fmt/core.h>

namespace tare::shapes {

void check_read_back(ReadBack read_back, std::uint64_t emitted, WasEmitted was_emitted) {
  std::uint64_t readable = 0;
  std::uint64_t foreign = 0;
  // Wrong records are counted, not thrown, so that no exception passes through a tracer's own
  // library.
  const TraceTotals totals = read_back([&](const TraceRecord& record) {
    ++readable;
    if (record.event == nullptr || !was_emitted(record)) ++foreign;
  });
  if (foreign != 0) {
    throw CheckFailure(fmt::format("{} of the {} events read back are not as they were emitted",
                                   foreign, readable));
  }
  const std::uint64_t accounted =
      readable + totals.lost_events + totals.aged_out_events.value_or(0);
  if (accounted > emitted || (totals.aged_out_events && accounted < emitted) ||
      (readable == 0 && totals.lost_events < emitted)) {
    throw CheckFailure(fmt::format(
        "{} events were emitted, but {} are readable, {} were lost and {} aged out", emitted,
        readable, totals.lost_events,
        totals.aged_out_events ? std::to_string(*totals.aged_out_events) : "an unknown number"));
  }
}

}  // namespace tare::shapes
