#include <fmt/core.h>

#include "reports/formats/text.h"
#include "reports/model/labels/comparisons.h"
#include "reports/model/labels/quantity.h"
#include "reports/model/labels/sweeps.h"
#include "reports/page/findings.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

const char* source_suffix(const Metric& metric) {
  return metric.source == Source::kReported ? " (by its own report)" : "";
}

bool intervals_overlap(const Metric& lesser, const Metric& greater) {
  return lesser.high && greater.low && *lesser.high >= *greater.low;
}

std::string describe_pause(const Cell& cell) {
  const Metric& longest = *measured(cell, metrics::kPauseMaxNs);
  return fmt::format("{}{} at {} live", format_quantity(*longest.value, "ns"),
                     source_suffix(longest),
                     format_quantity(*value_of(cell, metrics::kLiveBytes), "bytes"));
}

// Compares the collectors on the largest heap that two of them ran with all else equal.
std::string compare_collectors(const Cells& cells) {
  const Dimensions others = without(varying(cells), {"collector"});
  const Cells by_heap = ranked(cells, metrics::kLiveBytes);
  for (const Cells& group : group_by(Cells(by_heap.rbegin(), by_heap.rend()), others)) {
    const Cells sorted = ranked(group, metrics::kPauseMaxNs);
    if (sorted.size() < 2 || value_of(*sorted.front(), metrics::kPauseMaxNs) <= 0.0) continue;
    const Cell& best = *sorted.front();
    const Cell& worst = *sorted.back();
    const std::string best_name = score_label(best, {"collector"});
    const std::string worst_name = score_label(worst, {"collector"});
    const Metric& shortest = *measured(best, metrics::kPauseMaxNs);
    const Metric& longest = *measured(worst, metrics::kPauseMaxNs);
    std::string text = fmt::format(
        "On {}, the longest pause of {}{} is {} that of {}{}.",
        join_nonempty({best.workload, sized_label(best, others)}, " with "), worst_name,
        source_suffix(longest), format_quantity(*longest.value / *shortest.value, "times"),
        best_name, source_suffix(shortest));
    Strings costs;
    for (const auto& [metric, words] :
         {std::pair{metrics::kWallNs, "wall time"}, std::pair{metrics::kCpuNs, "CPU time"},
          std::pair{metrics::kPeakRssBytes, "peak memory"}}) {
      const auto own = value_of(best, metric);
      if (const auto other = value_of(worst, metric); own && other > 0.0) {
        costs.push_back(fmt::format("{} the {}", format_quantity(*own / *other, "times"), words));
      }
    }
    if (!costs.empty()) {
      text += fmt::format(" There, {} takes {}.", best_name, join_as_prose(costs));
    }
    const auto own_stall = value_of(best, metrics::kStallMaxNs);
    if (const auto other_stall = value_of(worst, metrics::kStallMaxNs); own_stall && other_stall) {
      text += fmt::format(" The worst stall that the program sees is {} with {} and {} with {}.",
                          format_quantity(*own_stall, "ns"), best_name,
                          format_quantity(*other_stall, "ns"), worst_name);
    }
    return text;
  }
  return "";
}

// "the p99 stall is 40 µs with concurrent and 3 ms with go".
std::string in_order(const Comparison& comparison, std::string_view metric,
                     std::string_view words) {
  const Cells sorted = ranked(comparison.cells, metric);
  const auto describe = [&](const Cell& cell) {
    return fmt::format("{} with {}", format_quantity(*value_of(cell, metric), "ns"),
                       comparison.cell_label(cell));
  };
  const bool overlap = sorted.size() > 1 && intervals_overlap(*measured(*sorted[0], metric),
                                                              *measured(*sorted[1], metric));
  return fmt::format("the {} is {}{}", words, describe_range(sorted, describe),
                     overlap ? " (the best two's intervals overlap)" : "");
}

std::string describe_noise(const Cells& comparison) {
  Strings sentences;
  for (const auto& [metric, words] :
       {std::pair{metrics::kMachineStallMaxNs,
                  "The machine's own stalls, left out of those, reach"},
        std::pair{metrics::kNoiseMaxNs, "With no collector, the machine's own worst is"}}) {
    const Cells sorted = ranked(comparison, metric);
    if (sorted.empty()) continue;
    sentences.push_back(
        fmt::format("{} {}.", words, format_quantity(*value_of(*sorted.back(), metric), "ns")));
  }
  return sentences.empty() ? "The machine's own share of that was not measured."
                           : join(sentences, " ");
}

Cells paused_cells(const Cells& experiment) {
  return with_metric(with_metric(by_live_size(experiment), metrics::kPauseMaxNs),
                     metrics::kLiveBytes);
}

// Each curve of pause time against heap size: its name, and its cells from the smallest heap up.
std::vector<results::Named<Cells>> pause_curves(const Cells& paused) {
  Dimensions naming{"collector"};
  for (const std::string& name : without(varying(paused), {"live"})) add_once(naming, name);
  std::vector<results::Named<Cells>> curves;
  for (const Cells& curve : group_by(paused, naming)) {
    curves.push_back({score_label(*curve.front(), naming), ranked(curve, metrics::kLiveBytes)});
  }
  return curves;
}

std::string describe_trend(const results::Named<Cells>& curve) {
  const Cell& first = *curve.value.front();
  return fmt::format("On {}, the longest pause of {} {}.", first.workload, curve.name,
                     curve.value.size() == 1
                         ? "is " + describe_pause(first)
                         : fmt::format("goes from {} to {}", describe_pause(first),
                                       describe_pause(*curve.value.back())));
}

}  // namespace

Strings pause_findings(const Cells& cells) {
  Strings findings;
  Strings trends;
  for (const Cells& experiment : collection_experiments(cells, metrics::kPauseMaxNs)) {
    const Cells paused = paused_cells(experiment);
    findings.push_back(compare_collectors(paused));
    for (const auto& curve : pause_curves(paused)) {
      if (curve.value.size() == 1) trends.push_back(describe_trend(curve));
    }
  }
  std::erase(findings, "");
  for (const std::string& trend : capped(trends)) findings.push_back(trend);
  return findings;
}

Strings growth_findings(const Cells& cells) {
  Strings trends;
  for (const Cells& experiment : collection_experiments(cells, metrics::kPauseMaxNs)) {
    for (const auto& curve : pause_curves(paused_cells(experiment))) {
      if (curve.value.size() > 1) trends.push_back(describe_trend(curve));
    }
  }
  return capped(trends);
}

Strings stall_findings(const Cells& cells) {
  const Cells stalled =
      with_metric(collector_cells(cells, metrics::kStallP99Ns, at_one_size), metrics::kStallMaxNs);
  Strings stalls;
  for (const Comparison& comparison : comparisons(stalled, "collector")) {
    stalls.push_back(fmt::format("On {}, {}, and {}. {}", comparison.heading,
                                 in_order(comparison, metrics::kStallP99Ns, "p99 stall"),
                                 in_order(comparison, metrics::kStallMaxNs, "worst"),
                                 describe_noise(comparison.cells)));
  }
  return capped(stalls);
}

Strings latency_findings(const Cells& cells) {
  Strings latencies;
  for (const Comparison& comparison :
       comparisons(collector_cells(cells, metrics::kLatencyP999Ns, at_one_size), "collector")) {
    latencies.push_back(
        fmt::format("On {}, {}.", comparison.heading,
                    in_order(comparison, metrics::kLatencyP999Ns, "p99.9 request latency")));
  }
  return capped(latencies);
}

}  // namespace tare::reports
