#include "reports/import/gbench/cells.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "reports/import/gbench/gbench.h"
#include "reports/model/failure_counts.h"
#include "reports/model/pairing.h"
#include "tare/metric_table.h"

namespace tare::gbench {
namespace {

using results::Cell;
using results::Status;
using Entries = std::vector<const Entry*>;

Metric& metric_named(Cell& cell, const std::string& name) {
  for (Metric& metric : cell.metrics) {
    if (metric.name == name) return metric;
  }
  // A user's counter has no known unit or direction, even if one of tare's metrics has its name.
  Metric metric{.better = Better::kNeither, .source = Source::kReported};
  for (const MetricInfo* info :
       {&metrics::kWallNs, &metrics::kCpuNs, &metrics::kIterations, &metrics::kAllocsPerIter,
        &metrics::kMaxBytesUsed, &metrics::kRates}) {
    if (info->matches(name)) metric = info->of(std::nullopt);
  }
  metric.name = name;
  return cell.metrics.emplace_back(std::move(metric));
}

Series& series_named(Cell& cell, const Series& empty) {
  for (Series& series : cell.series) {
    if (series.name == empty.name) return series;
  }
  return cell.series.emplace_back(empty);
}

void add_repetitions(Cell& cell, const Entries& repetitions) {
  for (const Entry* entry : repetitions) {
    for (const auto& [name, value] : entry->figures) {
      Metric& metric = metric_named(cell, name);
      if (std::isfinite(value) && !(is_time(name) && value < 0)) metric.samples.push_back(value);
    }
  }
  for (Metric& metric : cell.metrics) {
    if (metric.samples.empty()) {
      metric.reason = is_time(metric.name) ? "the file's time is negative or not a finite number"
                                           : "the file's value is not a finite number";
      continue;
    }
    results::set_estimate(metric, stats::estimate_median(metric.samples));
    results::take_worst_of_failures(metric);
    if (metric.samples.size() < repetitions.size()) {
      metric.note = fmt::format("only {} of {} repetitions gave a value", metric.samples.size(),
                                repetitions.size());
    }
  }
}

void add_aggregate_figure(Metric& metric, double value, const std::string& aggregate) {
  if (!std::isfinite(value)) {
    metric.reason = "the file's value is not a finite number";
    return;
  }
  metric.value = value;
  metric.note = fmt::format("the file has no repetitions, so this is its aggregate{}{}",
                            aggregate.empty() ? "" : " ", aggregate);
}

// Without repetitions, the benchmark's figures are those of its median, or else its mean. If it has
// neither, each aggregate gets metrics of its own.
void add_aggregates_alone(Cell& cell, const Entries& aggregates) {
  for (const char* wanted : {"median", "mean", ""}) {
    for (const Entry* entry : aggregates) {
      if (entry->aggregate != wanted || entry->is_fraction) continue;
      for (const auto& [name, value] : entry->figures) {
        add_aggregate_figure(metric_named(cell, name), value, wanted);
      }
      return;
    }
  }
  for (const Entry* entry : aggregates) {
    const std::string aggregate = entry->aggregate.value_or("");
    for (const auto& [name, value] : entry->figures) {
      Metric& metric = metric_named(cell, fmt::format("{}:{}", name, aggregate));
      metric.unit = entry->is_fraction ? "ratio" : is_time(name) ? metrics::kWallNs.unit : "";
      add_aggregate_figure(metric, value, aggregate);
    }
  }
}

Cell cell_of(const std::string& name, const Entries& entries) {
  Cell cell{.name = name, .workload = name, .family = results::kBenchmarkFamily};
  if (entries[0]->threads != 1) {
    cell.params.push_back({"threads", fmt::format("{}", entries[0]->threads)});
  }
  Entries repetitions;
  Entries aggregates;
  for (const Entry* entry : entries) {
    if (entry->status != Status::kOk && cell.status != Status::kFailed) {
      cell.status = entry->status;
      cell.reason = entry->message.empty() ? "the file gives no reason" : entry->message;
    }
    (entry->aggregate ? aggregates : repetitions).push_back(entry);
  }
  if (cell.status != Status::kOk) return cell;
  if (!entries[0]->label.empty()) cell.params.push_back({"label", entries[0]->label});
  if (repetitions.empty()) {
    add_aggregates_alone(cell, aggregates);
  } else {
    add_repetitions(cell, repetitions);
  }
  for (const Entry* entry : aggregates) {
    Series& series = series_named(cell, {"aggregates", {"aggregate", "metric", "value"}});
    for (const auto& [figure, value] : entry->figures) {
      if (std::isfinite(value))
        series.rows.push_back({entry->aggregate.value_or(""), figure, value});
    }
  }
  return cell;
}

void add_complexity(Cell& cell, const Entry& entry) {
  Series& series = series_named(cell, {"complexity", {"family", "big_o", "figure", "value"}});
  for (const auto& [figure, value] : entry.figures) {
    if (std::isfinite(value)) series.rows.push_back({entry.benchmark, entry.big_o, figure, value});
  }
}

}  // namespace

bool is_time(std::string_view figure) {
  return figure == metrics::kWallNs || figure == metrics::kCpuNs;
}

std::vector<Cell> cells_of(const std::vector<Entry>& entries) {
  std::vector<results::Named<Entries>> benchmarks;
  std::map<std::pair<std::string, decltype(Entry::instance)>, std::size_t> places;
  std::vector<std::pair<std::size_t, const Entry*>> fits;
  std::size_t latest = 0;
  for (const Entry& entry : entries) {
    if (entry.aggregate == "BigO" || entry.aggregate == "RMS") {  // These come after their family.
      if (!benchmarks.empty()) fits.emplace_back(latest, &entry);
      continue;
    }
    const auto [place, is_new] =
        places.try_emplace({entry.benchmark, entry.instance}, benchmarks.size());
    if (is_new) benchmarks.push_back({entry.benchmark});
    latest = place->second;
    benchmarks[latest].value.push_back(&entry);
  }
  // Benchmarks that share a name are numbered in the order of their registration, because random
  // interleaving reports them in any order.
  std::map<std::string, unsigned> namesakes;
  for (const auto& [key, place] : places) {
    benchmarks[place].name = numbered_name(benchmarks[place].name, ++namesakes[key.first]);
  }
  std::vector<Cell> cells;
  cells.reserve(benchmarks.size());
  for (const auto& [name, own] : benchmarks) cells.push_back(cell_of(name, own));
  for (const auto& [place, entry] : fits) add_complexity(cells[place], *entry);
  return cells;
}

}  // namespace tare::gbench
