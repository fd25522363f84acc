#include "reports/html/findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/labels/quantity.h"
#include "reports/labels/text.h"
#include "reports/plots/rows.h"
#include "reports/plots/subjects.h"

namespace tare::reports {
namespace {

constexpr std::size_t kMostNamed = 4;      // In a sentence; of more, it names the two ends.
constexpr std::size_t kMostSentences = 6;  // Of one kind.

// The cells that have the metric, from its least value to its greatest.
Cells ranked(const Cells& cells, std::string_view metric) {
  Cells sorted = with_metric(cells, metric);
  std::sort(sorted.begin(), sorted.end(), [&](const Cell* a, const Cell* b) {
    return std::pair(*value_of(*a, metric), a) < std::pair(*value_of(*b, metric), b);
  });
  return sorted;
}

// "A, B and C", or "from A to Z (of 12)".
template <class Describe>
std::string span_of(const Cells& sorted, Describe describe) {
  if (sorted.size() > kMostNamed) {
    return fmt::format("from {} to {}, among {} compared", describe(*sorted.front()),
                       describe(*sorted.back()), sorted.size());
  }
  std::vector<std::string> parts;
  for (const Cell* cell : sorted) parts.push_back(describe(*cell));
  return join_as_prose(parts);
}

void append_capped(std::vector<std::string>& findings, const std::vector<std::string>& sentences) {
  const std::size_t shown = std::min(sentences.size(), kMostSentences);
  for (std::size_t i = 0; i < shown; ++i) findings.push_back(sentences[i]);
  if (shown < sentences.size()) {
    findings.push_back(fmt::format("The tables have {} of this kind.",
                                   count_of(sentences.size() - shown, "more comparison")));
  }
}

std::string describe_overhead(const Cell& cell) {
  const Metric& ratio = *measured(cell, "overhead_ratio");
  const bool noise = ratio.low && ratio.high && *ratio.low <= 1 && *ratio.high >= 1;
  const std::string doubt =
      join({format_interval(ratio, "times"), noise ? "within the noise" : ""}, ", ");
  return fmt::format("{} with {}{}", format_quantity(*ratio.value, "times"), contestant(cell),
                     doubt.empty() ? "" : " (" + doubt + ")");
}

std::string describe_event_cost(const Cell& cell) {
  const double cost = *value_of(cell, "ns_per_event");
  std::vector<std::string> details;
  if (const auto clock = value_of(cell, "clock_ns"); clock > 0.0) {
    const double ratio = value_of(cell, "clock_ratio").value_or(cost / *clock);
    details.push_back(format_quantity(ratio, "times") + " its clock");
  }
  if (const auto bytes = value_of(cell, "bytes_per_event")) {
    details.push_back(format_quantity(*bytes, "bytes"));
  }
  return fmt::format("{} with {}{}", format_quantity(cost, "ns"), contestant(cell),
                     details.empty() ? "" : " (" + join(details, ", ") + ")");
}

void add_losses(const Cells& cells, std::vector<std::string>& findings) {
  const Cells lossy = where(cells, [](const Cell& cell) { return lost_share(cell).has_value(); });
  for (const Cells& group : group_by(lossy, {"tracer"})) {
    const Cell& worst = **std::max_element(group.begin(), group.end(), [](auto* a, auto* b) {
      return lost_share(*a) < lost_share(*b);
    });
    findings.push_back(fmt::format(
        "The tracer {} refused events in {}, at worst {} of them (on {}), so its cost there is not "
        "that of a full trace.",
        worst.tracer, count_of(group.size(), "cell"), format_quantity(*lost_share(worst), "share"),
        worst.workload));
  }
}

std::string describe_pause(const Cell& cell) {
  const Metric& p99 = *measured(cell, "pause_p99_ns");
  return fmt::format("{}{} at {} live", format_quantity(*p99.value, "ns"),
                     p99.source == "reported" ? " (by its own report)" : "",
                     format_quantity(*value_of(cell, "live_bytes"), "bytes"));
}

// Compares the collectors on the largest heap that two of them ran with all else equal.
std::string compare_collectors(const Cells& cells) {
  const Dimensions others = without(varying(cells), {"collector"});
  const Cells by_heap = ranked(cells, "live_bytes");
  for (const Cells& group : group_by(Cells(by_heap.rbegin(), by_heap.rend()), others)) {
    const Cells sorted = ranked(group, "pause_p99_ns");
    if (sorted.size() < 2 || value_of(*sorted.front(), "pause_p99_ns") <= 0.0) continue;
    const Cell& best = *sorted.front();
    const Cell& worst = *sorted.back();
    const Metric& shortest = *measured(best, "pause_p99_ns");
    const Metric& longest = *measured(worst, "pause_p99_ns");
    const bool overlap = shortest.high && longest.low && *shortest.high >= *longest.low;
    std::string text =
        fmt::format("On {}, the p99 pause of {} is {} that of {}{}.",
                    join({best.workload, label(best, others)}, " with "), worst.collector,
                    format_quantity(*longest.value / *shortest.value, "times"), best.collector,
                    overlap ? ", though their intervals overlap" : "");
    std::vector<std::string> prices;
    for (const auto& [metric, words] :
         {std::pair{"wall_ns", "wall time"}, std::pair{"cpu_ns", "CPU time"},
          std::pair{"peak_rss_bytes", "peak memory"}}) {
      const auto own = value_of(best, metric);
      if (const auto other = value_of(worst, metric); own && other > 0.0) {
        prices.push_back(fmt::format("{} the {}", format_quantity(*own / *other, "times"), words));
      }
    }
    if (!prices.empty()) {
      text += fmt::format(" There, {} takes {}.", best.collector, join_as_prose(prices));
    }
    if (const auto delay = value_of(best, "gc_longest_delay_ns")) {
      text += fmt::format(" Outside its pauses, it held up an allocation for as long as {}.",
                          format_quantity(*delay, "ns"));
    }
    return text;
  }
  return "";
}

}  // namespace

std::vector<std::string> overhead_findings(const Cells& cells) {
  const Cells traced =
      where(well_timed(cells), [](const Cell& cell) { return !is_baseline(cell); });
  const Cells real = where(with_metric(traced, "overhead_ratio"),
                           [](const Cell& cell) { return !is_microscope(cell); });
  std::vector<std::string> ratios;
  for (const auto& [heading, group] : contests(real)) {
    ratios.push_back(fmt::format("On {}, the time relative to an untraced run is {}.", heading,
                                 span_of(ranked(group, "overhead_ratio"), describe_overhead)));
  }
  std::vector<std::string> costs;
  for (const auto& [heading, group] : contests(with_metric(traced, "ns_per_event"))) {
    costs.push_back(fmt::format("On {}, an event costs {}.", heading,
                                span_of(ranked(group, "ns_per_event"), describe_event_cost)));
  }
  std::vector<std::string> findings;
  append_capped(findings, ratios);
  append_capped(findings, costs);
  add_losses(cells, findings);
  return findings;
}

std::vector<std::string> pause_findings(const Cells& cells) {
  std::vector<std::string> findings;
  std::vector<std::string> trends;
  for (const Cells& workload : pause_experiments(cells)) {
    const Cells paused = with_metric(with_metric(workload, "pause_p99_ns"), "live_bytes");
    findings.push_back(compare_collectors(paused));
    Dimensions naming{"collector"};
    for (const std::string& name : without(varying(paused), {"live"})) add_once(naming, name);
    for (const Cells& curve : group_by(paused, naming)) {
      const Cells by_heap = ranked(curve, "live_bytes");
      const std::string first = describe_pause(*by_heap.front());
      trends.push_back(fmt::format(
          "On {}, the p99 pause of {} {}.", curve.front()->workload, label(*curve.front(), naming),
          curve.size() == 1
              ? "is " + first
              : fmt::format("goes from {} to {}", first, describe_pause(*by_heap.back()))));
    }
  }
  std::erase(findings, "");
  append_capped(findings, trends);
  return findings;
}

std::vector<std::string> retention_findings(const Cells& cells) {
  const Cells recording = where(with_metric(cells, "retention_events"),
                                [](const Cell& cell) { return cell.tracer != "null"; });
  double budget = 0;
  for (const Cell* cell : recording) budget = std::max(budget, budget_of(*cell));
  const Cells largest = where(recording, [&](const Cell& c) { return budget_of(c) == budget; });
  const auto describe = [](const Cell& cell) {
    return fmt::format("{} events with {}",
                       format_quantity(*value_of(cell, "retention_events"), "count"),
                       contestant(cell));
  };
  std::vector<std::string> sentences;
  for (const auto& [heading, group] : contests(largest)) {
    sentences.push_back(fmt::format("On {}, a budget of {} keeps an unbroken history of {}.",
                                    heading, format_tick(budget, "bytes"),
                                    span_of(ranked(group, "retention_events"), describe)));
  }
  std::vector<std::string> findings;
  append_capped(findings, sentences);
  return findings;
}

std::vector<std::string> cache_findings(const Cells& cells) {
  const auto describe = [](const Cell& cell) {
    const Metric& misses = *measured(cell, "cache_misses");
    return fmt::format("{}{} with {}", format_quantity(*misses.value, "count"),
                       misses.source == "simulated" ? " (simulated)" : "", contestant(cell));
  };
  std::vector<std::string> sentences;
  for (const auto& [heading, group] : contests(well_timed(with_metric(cells, "cache_misses")))) {
    if (group.size() < 2) continue;
    sentences.push_back(fmt::format("On {}, cache misses come to {}.", heading,
                                    span_of(ranked(group, "cache_misses"), describe)));
  }
  std::vector<std::string> findings;
  append_capped(findings, sentences);
  return findings;
}

}  // namespace tare::reports
