#include "reports/page/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/model/labels/comparisons.h"
#include "reports/model/labels/counter_event.h"
#include "reports/model/labels/quantity.h"
#include "reports/plots/report_plots.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

std::string describe_overhead(const Cell& cell, const std::string& name) {
  const Metric& ratio = *measured(cell, metrics::kOverheadRatio);
  const bool noise = ratio.low && ratio.high && *ratio.low <= 1 && *ratio.high >= 1;
  const std::string caveats =
      join_nonempty({format_interval(ratio, "times"), noise ? "within the noise" : ""}, ", ");
  return fmt::format("{} with {}{}", format_quantity(*ratio.value, "times"), name,
                     caveats.empty() ? "" : " (" + caveats + ")");
}

std::string describe_event_cost(const Cell& cell, const std::string& name) {
  const double cost = *value_of(cell, metrics::kNsPerEvent);
  Strings details;
  if (const auto clock = value_of(cell, metrics::kClockNs); clock > 0.0) {
    const double ratio = value_of(cell, metrics::kClockRatio).value_or(cost / *clock);
    details.push_back(format_quantity(ratio, "times") + " its clock");
  }
  if (const auto bytes = value_of(cell, metrics::kBytesPerEvent)) {
    details.push_back(format_quantity(*bytes, "bytes"));
  }
  return fmt::format("{} with {}{}", format_quantity(cost, "ns"), name,
                     details.empty() ? "" : " (" + join_nonempty(details, ", ") + ")");
}

std::string describe_history(const Cell& cell, const std::string& name) {
  return fmt::format("{} events with {}",
                     format_quantity(*value_of(cell, metrics::kRetentionEvents), "count"), name);
}

std::string describe_misses(const Cell& cell, const std::string& name) {
  const Metric& misses = *measured(cell, metrics::kCacheMisses);
  return fmt::format("{}{} with {}", format_quantity(*misses.value, "count"),
                     misses.source == Source::kSimulated ? " (simulated)" : "", name);
}

// "On HEADING, CLAIM A, B and C." for the first few comparisons that have at least `fewest` cells.
Strings describe_comparisons(const Cells& cells, std::string_view metric, std::string_view claim,
                             std::string (*describe)(const Cell&, const std::string&),
                             std::size_t fewest = 1) {
  Strings sentences;
  for (const Comparison& comparison : comparisons(with_metric(cells, metric))) {
    if (comparison.cells.size() < fewest) continue;
    const auto named = [&](const Cell& cell) {
      return describe(cell, comparison.cell_label(cell));
    };
    sentences.push_back(fmt::format("On {}, {} {}.", comparison.heading, claim,
                                    describe_range(ranked(comparison.cells, metric), named)));
  }
  return capped(sentences);
}

}  // namespace

Cells ranked(const Cells& cells, std::string_view metric) {
  Cells sorted = with_metric(cells, metric);
  std::sort(sorted.begin(), sorted.end(), [&](const Cell* a, const Cell* b) {
    return std::pair(*value_of(*a, metric), a) < std::pair(*value_of(*b, metric), b);
  });
  return sorted;
}

std::string describe_range(const Cells& sorted,
                           const std::function<std::string(const Cell&)>& describe) {
  constexpr std::size_t kMostNamed = 4;
  if (sorted.size() > kMostNamed) {
    return fmt::format("from {} to {}, among {} compared", describe(*sorted.front()),
                       describe(*sorted.back()), sorted.size());
  }
  Strings parts;
  for (const Cell* cell : sorted) parts.push_back(describe(*cell));
  return join_as_prose(parts);
}

Strings capped(Strings sentences) {
  constexpr std::size_t kMostSentences = 6;
  if (sentences.size() <= kMostSentences) return sentences;
  const std::string rest = count_of(sentences.size() - kMostSentences, "more comparison");
  sentences.resize(kMostSentences);
  sentences.push_back(fmt::format("The tables have {} of this kind.", rest));
  return sentences;
}

Strings overhead_findings(const Cells& cells) {
  const Cells traced =
      filter(without_brief_runs(cells), [](const Cell& cell) { return !cell.is_baseline(); });
  Strings findings = describe_comparisons(
      filter(traced, [](const Cell& cell) { return !cell.has(Trait::kMicroscope); }),
      metrics::kOverheadRatio, "the time relative to an untraced run is", describe_overhead);
  const Strings costs =
      describe_comparisons(traced, metrics::kNsPerEvent, "an event costs", describe_event_cost);
  findings.insert(findings.end(), costs.begin(), costs.end());
  return findings;
}

Strings loss_findings(const Cells& cells) {
  const Cells lossy = filter(cells, [](const Cell& cell) { return lost_share(cell).has_value(); });
  Strings findings;
  for (const Cells& group : group_by(lossy, {"tracer"})) {
    const Cell& worst = **std::max_element(group.begin(), group.end(), [](auto* a, auto* b) {
      return lost_share(*a) < lost_share(*b);
    });
    findings.push_back(fmt::format(
        "The tracer {} refused events in {}, at worst {} of them (on {}), so its cost there is not "
        "that of a full trace.",
        label(worst, {"tracer"}), count_of(group.size(), "cell"),
        format_quantity(*lost_share(worst), "share"), worst.workload));
  }
  return findings;
}

Strings retention_findings(const Cells& cells) {
  const Cells recording = filter(with_metric(cells, metrics::kRetentionEvents),
                                 [](const Cell& cell) { return cell.tracer != kBaselineTracer; });
  double budget = 0;
  for (const Cell* cell : recording) budget = std::max(budget, budget_of(*cell));
  return describe_comparisons(
      filter(recording, [&](const Cell& c) { return budget_of(c) == budget; }),
      metrics::kRetentionEvents,
      fmt::format("a budget of {} keeps an unbroken history of", format_tick(budget, "bytes")),
      describe_history);
}

Strings cache_findings(const Cells& cells) {
  return describe_comparisons(
      without_brief_runs(with_metric(cells, metrics::kCacheMisses)), metrics::kCacheMisses,
      counter_event_or(cells, metrics::kCacheMisses, "cache misses") + " come to", describe_misses,
      /*fewest=*/2);
}

}  // namespace tare::reports
