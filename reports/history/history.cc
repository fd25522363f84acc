#include "reports/history/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "reports/formats/text.h"
#include "reports/import/gbench/gbench.h"
#include "reports/model/labels/counter_event.h"
#include "reports/model/labels/table.h"
#include "runtime/base/errors.h"
#include "tare/metric_table.h"

namespace tare::history {
namespace {

using results::Cell;

// The chance allowed that noise alone shows any change in a whole history. It is divided among the
// time series.
constexpr double kFalseAlarms = 0.05;

std::string workload_and_plugins(const Cell& cell) {
  return reports::join_nonempty(
      {cell.workload, cell.tracer, cell.collector, cell.probes, cell.input}, "\n");
}

// For each workload and its plug-ins, the parameters that only some runs have, because a commit
// added or removed them. Matching cells on these would cut each history in two, so they are ignored
// unless a run sweeps them.
std::map<std::string, std::set<std::string>> transient_parameters(const Runs& runs) {
  std::map<std::string, std::size_t> cell_counts;
  std::map<std::pair<std::string, std::string>, std::size_t> holder_counts;
  std::set<std::pair<std::string, std::string>> swept;
  for (const Run& run : runs) {
    std::map<std::string, const Cell*> firsts;
    for (const Cell& cell : run.results.cells) {
      const std::string group = workload_and_plugins(cell);
      const Cell& first = *firsts.try_emplace(group, &cell).first->second;
      ++cell_counts[group];
      for (const auto& param : cell.params) ++holder_counts[{group, param.name}];
      for (const Cell* either : {&first, &cell}) {
        for (const auto& [name, value] : either->params) {
          if (reports::setting(first, name) != reports::setting(cell, name))
            swept.emplace(group, name);
        }
      }
    }
  }
  std::map<std::string, std::set<std::string>> transient;
  for (const auto& [key, holders] : holder_counts) {
    if (holders < cell_counts[key.first] && !swept.contains(key))
      transient[key.first].insert(key.second);
  }
  return transient;
}

Cell identity_of(const Cell& cell, const std::set<std::string>& transient) {
  Cell identity{cell.name,      cell.workload, cell.family, cell.tracer,
                cell.collector, cell.probes,   cell.params, cell.input};
  std::erase_if(identity.params, [&](const auto& param) { return transient.contains(param.name); });
  // A benchmark's only parameter is its label, which may hold a measurement and so vary by run.
  if (reports::is_benchmark(cell)) identity.params.clear();
  identity.nonconforming = cell.nonconforming;
  return identity;
}

std::string key_of(const Cell& identity) {
  Strings settings;
  settings.reserve(identity.params.size());
  for (const auto& [name, value] : identity.params)
    settings.push_back(fmt::format("{}={}", name, value));
  std::sort(settings.begin(), settings.end());
  return workload_and_plugins(identity) + '\0' + join(settings, "\n");
}

void collect(History& history, const Strings& wanted) {
  auto transient = transient_parameters(history.runs);
  std::map<std::string, std::size_t> cell_indexes;
  std::map<std::pair<std::size_t, std::string>, std::size_t> time_series;
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    std::map<std::string, int> copies;  // A suite may run one cell twice.
    for (const Cell& cell : history.runs[run].results.cells) {
      Cell identity = identity_of(cell, transient[workload_and_plugins(cell)]);
      const std::string key = key_of(identity);
      const std::size_t index =
          cell_indexes.try_emplace(fmt::format("{} {}", copies[key]++, key), cell_indexes.size())
              .first->second;
      history.cells.resize(cell_indexes.size());
      CellHistory& cell_history = history.cells[index];
      cell_history.identity = std::move(identity);
      const bool succeeded = cell.status == results::Status::kOk;
      (succeeded ? cell_history.runs : cell_history.unfinished_runs).push_back(run);
      for (const Metric& metric : cell.metrics) {
        if (!succeeded || !metric.value || !std::isfinite(*metric.value)) continue;
        // Google Benchmark's count of iterations only mirrors its time.
        if (wanted.empty() ? metric.name == metrics::kIterations : !contains(wanted, metric.name))
          continue;
        const auto [place, is_new] = time_series.try_emplace(
            {index, reports::join_nonempty({metric.name, metric.unit, metric.source.text(),
                                            reports::counter_event(metric)},
                                           "\n")},
            time_series.size());
        if (is_new) history.time_series.push_back({index, reports::column_of(metric)});
        history.time_series[place->second].readings.push_back({run, &cell, &metric});
      }
    }
  }
  reports::Cells identities;
  identities.reserve(history.cells.size());
  for (const CellHistory& cell_history : history.cells)
    identities.push_back(&cell_history.identity);
  for (CellHistory& cell_history : history.cells)
    cell_history.name = reports::describe_cell(cell_history.identity, identities);
}

// A lower bound on the noise between runs: half the standard error of a run's own repetitions. For
// a count with one repetition, it is the error of rounding to a whole number.
double least_noise_of(const std::vector<Reading>& readings) {
  std::vector<double> noises;
  for (const Reading& reading : readings) {
    const Metric& metric = *reading.metric;
    const auto count = static_cast<double>(metric.samples.size());
    double squares = 0;
    for (const double sample : metric.samples) squares += std::pow(sample - *metric.value, 2);
    const bool is_whole = *metric.value == std::trunc(*metric.value) && metric.unit == "count";
    noises.push_back(count > 1 ? std::sqrt(squares / count / count) / 2 : is_whole ? 0.3 : 0);
  }
  std::sort(noises.begin(), noises.end());
  return noises[3 * (noises.size() - 1) / 4];
}

std::map<std::size_t, std::vector<Reading>> by_machine(const TimeSeries& series, const Runs& runs) {
  std::map<std::size_t, std::vector<Reading>> parts;
  for (const Reading& reading : series.readings)
    parts[runs[reading.run].machine_of(*reading.cell)].push_back(reading);
  return parts;
}

bool can_show_change(const std::vector<Reading>& readings) {
  return readings.size() >= 2 * kShortestLevel;
}

void add_levels(History& history, std::size_t index, const std::vector<Reading>& readings,
                double false_alarms) {
  TimeSeries& series = history.time_series[index];
  series.is_tested = series.is_tested || can_show_change(readings);
  std::vector<double> values;
  values.reserve(readings.size());
  for (const Reading& reading : readings) values.push_back(*reading.metric->value);
  const std::vector<Level> levels =
      find_levels(values, {false_alarms, history.tolerance, least_noise_of(readings)});
  for (std::size_t i = 0; levels.size() > 1 && i < levels.size(); ++i) {
    const Level& level = levels[i];
    series.levels.push_back(
        {readings[level.first].run, readings[level.end - 1].run + 1, level.value});
    if (i == 0) continue;
    const Level& old = levels[i - 1];
    history.changes.push_back({index, readings[old.end - 1], readings[level.first], old.value,
                               level.value, old.end - old.first, level.end - level.first});
  }
}

}  // namespace

std::string Change::verdict() const {
  const Better better = after.metric->better;
  if (better == Better::kNeither) return "changed";
  return (better == Better::kLower) == (to < from) ? "better" : "worse";
}

std::size_t History::tested_series() const {
  return static_cast<std::size_t>(
      std::count_if(time_series.begin(), time_series.end(),
                    [](const TimeSeries& series) { return series.is_tested; }));
}

History analyse_history(const Runs& runs, const Options& options) {
  History history{runs, options.tolerance};
  collect(history, options.metrics);
  for (const std::string& name : options.metrics) {
    const auto is_it = [&](const TimeSeries& series) { return series.column.metric == name; };
    if (std::any_of(history.time_series.begin(), history.time_series.end(), is_it)) continue;
    throw UsageError(fmt::format("--metric: none of these results has a value for '{}'", name),
                     "use a name from their files, such as wall_ns");
  }
  double tests = 0;
  for (const TimeSeries& series : history.time_series) {
    for (const auto& [machine, readings] : by_machine(series, runs))
      tests += can_show_change(readings) ? 1 : 0;
  }
  const double false_alarms =
      std::min(Thresholds{}.false_alarms, kFalseAlarms / std::max(tests, 1.0));
  for (std::size_t i = 0; i < history.time_series.size(); ++i) {
    for (const auto& [machine, readings] : by_machine(history.time_series[i], runs)) {
      add_levels(history, i, readings, false_alarms);
    }
  }
  std::sort(history.changes.begin(), history.changes.end(), [](const Change& a, const Change& b) {
    return std::pair(a.after.run, a.series) < std::pair(b.after.run, b.series);
  });
  return history;
}

}  // namespace tare::history
