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
  return fmt::format(
      "{} reports {}{}: their p99 is {}, and the longest {}.", name,
      count_of(static_cast<std::size_t>(value_of(log, metrics::kPauseCount).value_or(0)), "pause"),
      live > 0.0 ? fmt::format(" at a median of {} live", format_quantity(*live, "bytes")) : "",
      format_quantity(*p99, "ns"), format_quantity(*longest, "ns"));
}

}  // namespace

Strings log_findings(const Cells& logs) {
  Strings sentences;
  sentences.reserve(logs.size());
  for (const Cell* log : logs) sentences.push_back(describe_log(*log));
  Strings findings = capped(sentences);
  if (!logs.empty()) {
    findings.emplace_back(
        "A log is its runtime's own word. It leaves out stalls outside pauses, such as assists and "
        "waits for memory, which can be far longer.");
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
