#include "reports/model/labels/columns.h"

#include <algorithm>
#include <string_view>

#include "reports/formats/text.h"
#include "reports/model/labels/meaning.h"

namespace tare::reports {
namespace {

struct KnownMetric {
  std::string_view name;
  std::string_view heading;
  Topic topic;
  std::string_view unit;  // Empty for the metric's own.
};

constexpr KnownMetric kKnownMetrics[] = {
    {"wall_ns", "wall time", Topic::kCost},
    {"overhead_ratio", "overhead", Topic::kCost, "times"},
    {"ns_per_event", "per event", Topic::kCost},
    {"clock_ns", "its clock", Topic::kCost},
    {"clock_ratio", "over its clock", Topic::kCost, "times"},
    {"working_set_bytes", "working set", Topic::kCost},
    {"bytes_per_event", "bytes/event", Topic::kTrace},
    {"events_lost", "events lost", Topic::kTrace},
    {"probe_hits", "probe hits", Topic::kTrace},
    {"ns_per_probe_hit", "CPU per hit", Topic::kTrace},
    {"retention_events", "events retained", Topic::kRetention},
    {"retention_ns", "history", Topic::kRetention},
    {"budget_used_ratio", "budget used", Topic::kRetention, "share"},
    {"live_bytes", "live heap", Topic::kPauses},
    {"pause_count", "pauses", Topic::kPauses},
    {"pause_p50_ns", "pause p50", Topic::kPauses},
    {"pause_p99_ns", "pause p99", Topic::kPauses},
    {"pause_max_ns", "pause max", Topic::kPauses},
    {"pause_total_ns", "pause total", Topic::kPauses},
    {"heap_before_max_bytes", "largest heap", Topic::kPauses},
    {"safepoint_p50_ns", "safepoint p50", Topic::kSafepoints},
    {"safepoint_p99_ns", "safepoint p99", Topic::kSafepoints},
    {"safepoint_max_ns", "safepoint max", Topic::kSafepoints},
    {"stall_p99_ns", "stall p99", Topic::kStalls},
    {"noise_p99_ns", "noise p99", Topic::kStalls},
    {"stall_max_ns", "stall max", Topic::kStalls},
    {"noise_max_ns", "noise max", Topic::kStalls},
    {"mmu_10ms", "MMU 10 ms", Topic::kStalls, "share"},
    {"latency_p50_ns", "latency p50", Topic::kLatency},
    {"latency_p99_ns", "latency p99", Topic::kLatency},
    {"latency_p999_ns", "latency p99.9", Topic::kLatency},
    {"latency_max_ns", "latency max", Topic::kLatency},
    {"cpu_ns", "CPU time", Topic::kProcess},
    {"peak_rss_bytes", "peak RSS", Topic::kProcess},
    {"gc_mutator_ns", "mutator", Topic::kCpuParts},
    {"gc_background_mark_ns", "background marking", Topic::kCpuParts},
    {"gc_assist_ns", "assists", Topic::kCpuParts},
    {"gc_sweep_ns", "sweeping", Topic::kCpuParts},
    {"gc_pause_cpu_ns", "in pauses", Topic::kCpuParts},
    {"cache_misses", "cache misses", Topic::kCounters},
    {"l1d_misses", "L1d misses", Topic::kCounters},
    {"instructions", "instructions", Topic::kCounters},
    {"cycles", "cycles", Topic::kCounters},
    {"page_faults", "page faults", Topic::kCounters},
};

std::string heading_of(const std::string& metric) {
  for (const KnownMetric& known : kKnownMetrics) {
    if (known.name == metric) return std::string(known.heading);
  }
  return metric;
}

// A counter's parts by thread, and what a cell adds to its baseline's.
void place_counter(const Metric& metric, Column& column) {
  const std::string& name = metric.name;
  if (name.starts_with("mutator_") || name.starts_with("collector_")) {
    column.topic = Topic::kCounterParts;
    const std::size_t cut = name.find('_');
    column.heading = meaning_or(metric, heading_of(name.substr(cut + 1))) + " in " +
                     name.substr(0, cut) + " threads";
  } else if (name.starts_with("added_") && name.rfind("_per_") != std::string::npos) {
    const std::size_t per = name.rfind("_per_");
    column.heading = "+" + meaning_or(metric, heading_of(name.substr(6, per - 6))) +
                     (name.ends_with("event") ? "/event" : "/op");
    if (!metric.value) column.topic = Topic::kOther;  // Its counter already says why.
  } else if (const std::string meaning = meaning_of(metric);
             name.find(meaning) == std::string::npos) {
    column.heading += " (" + meaning + ")";
  }
}

// The cell's metric of that name, preferring one with a value, which is sure to have its unit.
const Metric* example_of(const Cells& cells, const std::string& name) {
  const Metric* example = nullptr;
  for (const Cell* cell : cells) {
    if (const Metric* metric = measured(*cell, name)) return metric;
    if (example == nullptr) example = results::find(cell->metrics, name);
  }
  return example;
}

}  // namespace

Column column_of(const Metric& metric) {
  for (const KnownMetric& known : kKnownMetrics) {
    if (known.name != metric.name) continue;
    return {metric.name, meaning_or(metric, known.heading), known.topic,
            known.unit.empty() ? metric.unit : std::string(known.unit)};
  }
  Column column{metric.name, metric.name, Topic::kOther, metric.unit};
  if (metric.source == "hardware" || metric.source == "simulated") column.topic = Topic::kCounters;
  if (metric.coverage) column.topic = Topic::kCounters;
  if (column.topic == Topic::kCounters) place_counter(metric, column);
  if (metric.unit.ends_with("/s")) {
    column.topic = Topic::kCost;
    constexpr std::string_view kRate = "_per_second";
    if (metric.name.ends_with(kRate)) {
      column.heading = metric.name.substr(0, metric.name.size() - kRate.size()) + "/s";
      if (metric.unit == "1/s") column.unit = "count";
    }
  }
  return column;
}

std::string title_of(const Column& column) {
  if (column.topic == Topic::kCpuParts) return "CPU time (" + column.heading + ")";
  for (const auto& [metric, title] : {std::pair{"ns_per_event", "time per event"},
                                      {"clock_ns", "time per clock read"},
                                      {"clock_ratio", "time per event over its clock's"},
                                      {"retention_ns", "history kept"}}) {
    if (column.metric == metric) return title;
  }
  return column.heading;
}

std::size_t prominence_of(const Column& column) {
  std::size_t place = 0;
  while (place < std::size(kKnownMetrics) && kKnownMetrics[place].name != column.metric) ++place;
  return place;
}

std::vector<Topic> all_topics() {
  std::vector<Topic> topics;
  for (int i = 0; i <= static_cast<int>(Topic::kOther); ++i)
    topics.push_back(static_cast<Topic>(i));
  return topics;
}

std::vector<Column> columns_for(const Cells& cells, const std::vector<Topic>& topics) {
  std::vector<std::string> names;
  for (const KnownMetric& known : kKnownMetrics) names.emplace_back(known.name);
  for (const Cell* cell : cells) {
    for (const Metric& metric : cell->metrics) add_once(names, metric.name);
  }
  std::vector<Column> columns;
  for (const Topic topic : topics) {
    for (const std::string& name : names) {
      const Metric* example = example_of(cells, name);
      if (example == nullptr) continue;
      Column column = column_of(*example);
      if (column.topic == topic) columns.push_back(std::move(column));
    }
  }
  return columns;
}

}  // namespace tare::reports
