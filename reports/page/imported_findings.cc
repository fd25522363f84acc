#include <fmt/core.h>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/page/findings.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

std::string describe_log(const Cell& log) {
  const auto p99 = value_of(log, metrics::kPauseP99Ns);
  const auto longest = value_of(log, metrics::kPauseMaxNs);
  const auto live = value_of(log, metrics::kLiveBytes);
  const std::string name = fmt::format("{} ({})", log.input, log.collector);
  if (!p99 || !longest) return name + " records no pause.";
  const auto limit = value_of(log, metrics::kHeapLimitBytes);
  const auto hold = value_of(log, metrics::kHoldMaxNs);
  const auto stalls = value_of(log, metrics::kAllocationStalls);
  return fmt::format(
      "{} reports {}{}{}: their p99 is {}, and the longest {}.{}", name,
      count_of(static_cast<std::size_t>(value_of(log, metrics::kPauseCount).value_or(0)), "pause"),
      live > 0.0 ? fmt::format(" at a median of {} live", format_quantity(*live, "bytes")) : "",
      limit ? fmt::format(", in a heap of {}", format_quantity(*limit, "bytes")) : "",
      format_quantity(*p99, "ns"), format_quantity(*longest, "ns"),
      stalls ? fmt::format(
                   " It also stalled a thread {}, for up to {}.",
                   count_of(static_cast<std::size_t>(*stalls), "time"),
                   format_quantity(value_of(log, metrics::kAllocationStallMaxNs).value_or(0), "ns"))
      : hold > longest ? fmt::format(" Outside them, it held a thread for up to {}.",
                                     format_quantity(hold.value_or(0), "ns"))
                       : "");
}

}  // namespace

Strings log_findings(const Cells& logs) {
  Strings findings;
  const Cells by_hold = ranked(logs, metrics::kHoldMaxNs);
  if (by_hold.size() > 1) {
    const auto describe = [](const Cell& log) {
      return fmt::format("{} in {} ({})",
                         format_quantity(value_of(log, metrics::kHoldMaxNs).value_or(0), "ns"),
                         log.input, log.collector);
    };
    findings.push_back(
        fmt::format("The longest pause or stall is {}.", describe_range(by_hold, describe)));
  }
  for (const Cell* log : logs) findings.push_back(describe_log(*log));
  if (!logs.empty()) {
    findings.emplace_back(
        "A log is its runtime's own word. It leaves out the stalls that the runtime doesn't time, "
        "which can be far longer.");
  }
  return findings;
}

Strings benchmark_findings(const Cells& benchmarks) {
  constexpr double kWideSpread = 0.1;
  const Cells timed = ranked(benchmarks, metrics::kWallNs);
  if (timed.empty()) return {};
  const auto describe = [](const Cell& cell) {
    return fmt::format("{} in {}", format_quantity(*value_of(cell, metrics::kWallNs), "ns"),
                       cell.name);
  };
  Strings findings{fmt::format("One iteration takes {}.", describe_range(timed, describe))};
  const auto spread_of = [](const Cell& cell) -> std::optional<double> {
    const Metric& wall = *measured(cell, metrics::kWallNs);
    if (!wall.low || !wall.high || *wall.value <= 0) return std::nullopt;
    return (*wall.high - *wall.low) / *wall.value;
  };
  const Cells unsure = filter(timed, [&](const Cell& cell) { return !spread_of(cell); });
  const Cells noisy =
      filter(timed, [&](const Cell& cell) { return spread_of(cell) > kWideSpread; });
  if (!noisy.empty()) {
    const Cell* widest = noisy.front();
    for (const Cell* cell : noisy) widest = spread_of(*cell) > spread_of(*widest) ? cell : widest;
    findings.push_back(fmt::format(
        "The interval is wider than a tenth of the time for {} of {}, and widest for {}, at {}.",
        noisy.size(), count_of(timed.size(), "benchmark"), widest->name,
        format_quantity(*spread_of(*widest), "share")));
  }
  if (!unsure.empty()) {
    findings.push_back(
        fmt::format("The noise is unknown for {} of {}: the file has no repetitions of those.",
                    unsure.size(), count_of(timed.size(), "benchmark")));
  }
  return findings;
}

}  // namespace tare::reports
