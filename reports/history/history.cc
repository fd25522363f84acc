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

// The chance that noise alone gives a whole history any change is shared among its tracks.
constexpr double kFalseAlarms = 0.05;

std::string pairing_of(const Cell& cell) {
  return reports::join_nonempty(
      {cell.workload, cell.tracer, cell.collector, cell.probes, cell.input}, "\n");
}

// For each workload and its plug-ins, the parameters that came or went with some commit. They would
// cut every history in two, so they are no part of a cell's identity unless a run sweeps them.
std::map<std::string, std::set<std::string>> passing_parameters(const Runs& runs) {
  std::map<std::string, std::size_t> cell_counts;
  std::map<std::pair<std::string, std::string>, std::size_t> holder_counts;
  std::set<std::pair<std::string, std::string>> swept;
  for (const Run& run : runs) {
    std::map<std::string, const Cell*> firsts;
    for (const Cell& cell : run.results.cells) {
      const std::string pairing = pairing_of(cell);
      const Cell& first = *firsts.try_emplace(pairing, &cell).first->second;
      ++cell_counts[pairing];
      for (const auto& param : cell.params) ++holder_counts[{pairing, param.name}];
      for (const Cell* either : {&first, &cell}) {
        for (const auto& [name, value] : either->params) {
          if (reports::setting(first, name) != reports::setting(cell, name))
            swept.emplace(pairing, name);
        }
      }
    }
  }
  std::map<std::string, std::set<std::string>> passing;
  for (const auto& [key, holders] : holder_counts) {
    if (holders < cell_counts[key.first] && !swept.contains(key))
      passing[key.first].insert(key.second);
  }
  return passing;
}

Cell identity_of(const Cell& cell, const std::set<std::string>& passing) {
  Cell identity{cell.name,      cell.workload, cell.family, cell.tracer,
                cell.collector, cell.probes,   cell.params, cell.input};
  std::erase_if(identity.params, [&](const auto& param) { return passing.contains(param.name); });
  // Its one parameter is its label, which may hold a figure of the run.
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
  return pairing_of(identity) + '\0' + join(settings, "\n");
}

void collect(History& history, const Strings& wanted) {
  auto passing = passing_parameters(history.runs);
  std::map<std::string, std::size_t> lineages;
  std::map<std::pair<std::size_t, std::string>, std::size_t> tracks;
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    std::map<std::string, int> copies;  // A suite may run one cell twice.
    for (const Cell& cell : history.runs[run].results.cells) {
      Cell identity = identity_of(cell, passing[pairing_of(cell)]);
      const std::string key = key_of(identity);
      const std::size_t index =
          lineages.try_emplace(fmt::format("{} {}", copies[key]++, key), lineages.size())
              .first->second;
      history.cells.resize(lineages.size());
      Lineage& lineage = history.cells[index];
      lineage.identity = std::move(identity);
      const bool succeeded = cell.status == results::Status::kOk;
      (succeeded ? lineage.runs : lineage.unfinished_runs).push_back(run);
      for (const Metric& metric : cell.metrics) {
        if (!succeeded || !metric.value || !std::isfinite(*metric.value)) continue;
        // Google Benchmark's count of iterations only mirrors its time.
        if (wanted.empty() ? metric.name == metrics::kIterations : !contains(wanted, metric.name))
          continue;
        const auto [place, is_new] = tracks.try_emplace(
            {index, reports::join_nonempty({metric.name, metric.unit, metric.source.text(),
                                            reports::counter_event(metric)},
                                           "\n")},
            tracks.size());
        if (is_new) history.tracks.push_back({index, reports::column_of(metric)});
        history.tracks[place->second].readings.push_back({run, &cell, &metric});
      }
    }
  }
  reports::Cells identities;
  identities.reserve(history.cells.size());
  for (const Lineage& lineage : history.cells) identities.push_back(&lineage.identity);
  for (Lineage& lineage : history.cells)
    lineage.name = reports::describe_cell(lineage.identity, identities);
}

// A run's figure is at least about as noisy as its own repetitions imply. This is half of that, and
// for a lone whole number, what rounding alone would cause.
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

std::map<std::size_t, std::vector<Reading>> by_machine(const Track& track, const Runs& runs) {
  std::map<std::size_t, std::vector<Reading>> parts;
  for (const Reading& reading : track.readings)
    parts[runs[reading.run].machine_of(*reading.cell)].push_back(reading);
  return parts;
}

bool can_show_change(const std::vector<Reading>& readings) {
  return readings.size() >= 2 * kShortestLevel;
}

void add_levels(History& history, std::size_t index, const std::vector<Reading>& readings,
                double false_alarms) {
  Track& track = history.tracks[index];
  track.is_tested = track.is_tested || can_show_change(readings);
  std::vector<double> values;
  values.reserve(readings.size());
  for (const Reading& reading : readings) values.push_back(*reading.metric->value);
  const std::vector<Level> levels =
      find_levels(values, {false_alarms, history.tolerance, least_noise_of(readings)});
  for (std::size_t i = 0; levels.size() > 1 && i < levels.size(); ++i) {
    const Level& level = levels[i];
    track.levels.push_back(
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

std::size_t History::tested_tracks() const {
  return static_cast<std::size_t>(std::count_if(
      tracks.begin(), tracks.end(), [](const Track& track) { return track.is_tested; }));
}

History trace_history(const Runs& runs, const Options& options) {
  History history{runs, options.tolerance};
  collect(history, options.metrics);
  for (const std::string& name : options.metrics) {
    const auto is_it = [&](const Track& track) { return track.column.metric == name; };
    if (std::any_of(history.tracks.begin(), history.tracks.end(), is_it)) continue;
    throw UsageError(fmt::format("--metric: none of these results has a value for '{}'", name),
                     "use a name from their files, such as wall_ns");
  }
  double tests = 0;
  for (const Track& track : history.tracks) {
    for (const auto& [machine, readings] : by_machine(track, runs))
      tests += can_show_change(readings) ? 1 : 0;
  }
  const double false_alarms =
      std::min(Strictness{}.false_alarms, kFalseAlarms / std::max(tests, 1.0));
  for (std::size_t i = 0; i < history.tracks.size(); ++i) {
    for (const auto& [machine, readings] : by_machine(history.tracks[i], runs)) {
      add_levels(history, i, readings, false_alarms);
    }
  }
  std::sort(history.changes.begin(), history.changes.end(), [](const Change& a, const Change& b) {
    return std::pair(a.after.run, a.track) < std::pair(b.after.run, b.track);
  });
  return history;
}

}  // namespace tare::history
