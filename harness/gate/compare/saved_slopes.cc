#include "harness/gate/compare/saved_slopes.h"

#include <algorithm>

#include "harness/gate/compare/drift.h"
#include "harness/gate/policy/metrics.h"
#include "harness/gate/sampling/slopes.h"
#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

using results::Cell;

// The exponent in each round. A tail under its floor is noise, so it counts as the floor.
std::vector<double> exponents_by_round(const HeapSweep& sweep, const std::vector<SavedPair>& pairs,
                                       const Cell* SavedPair::* side, const MetricInfo& metric,
                                       double floor) {
  for (std::vector<double> exponents;;) {
    std::vector<double> tails;
    for (const std::size_t member : sweep.members) {
      const Metric* tail = reports::measured(*(pairs[member].*side), metric);
      if (tail == nullptr || tail->samples.size() == exponents.size()) return exponents;
      tails.push_back(std::max(floor, tail->samples[exponents.size()]));
    }
    exponents.push_back(exponent(sweep.live_bytes, tails));
  }
}

double range_of(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  return most - least;
}

struct Slopes {
  Metric before;
  Metric after;
};

// Each has a sample for each round.
std::optional<Slopes> slopes_of(const Policy& policy, const HeapSweep& sweep,
                                const std::vector<SavedPair>& pairs, const MetricInfo& metric) {
  double floor = 1;
  OpenEnum<Source> source;
  for (const std::size_t member : sweep.members) {
    const auto tail = start_row(policy, *pairs[member].before, *pairs[member].after, metric);
    if (!tail) return std::nullopt;
    floor = std::max(floor, tail->limit.floor);
    source = tail->source;
  }
  const auto before = exponents_by_round(sweep, pairs, &SavedPair::before, metric, floor);
  const auto after = exponents_by_round(sweep, pairs, &SavedPair::after, metric, floor);
  if (before.empty() || after.empty()) return std::nullopt;
  const auto as_metric = [&](const std::vector<double>& exponents) {
    Metric slope = slope_metric(metric, median_bounds(exponents).value, source);
    slope.samples = exponents;
    return slope;
  };
  return Slopes{as_metric(before), as_metric(after)};
}

std::optional<Row> saved_slope_row(const Policy& policy, const HeapSweep& sweep,
                                   const std::vector<SavedPair>& pairs, const MetricInfo& metric) {
  const std::optional<Slopes> slopes = slopes_of(policy, sweep, pairs, metric);
  if (!slopes) return std::nullopt;
  const std::vector<double>& before = slopes->before.samples;
  const std::vector<double>& after = slopes->after.samples;
  const bool one_machine = std::ranges::all_of(
      sweep.members, [&](std::size_t member) { return pairs[member].one_machine; });
  std::optional<Row> row =
      start_row(policy, {.name = sweep.name, .metrics = {slopes->before}},
                {.name = sweep.name, .metrics = {slopes->after}}, slopes->after.name);
  if (!row) return row;
  row->samples = std::min(before.size(), after.size());
  if (!one_machine) {
    row->notes.emplace_back(kOtherMachines);
  } else if (before == after) {
    row->estimate = Bounds{};
  } else if (row->samples >= kFewestRepetitions) {
    Bounds change = unpaired_bounds(*row, median_bounds(before), median_bounds(after), 1, 1);
    change.low -= std::max(range_of(before), range_of(after));
    row->estimate = change;
  } else {
    row->notes.emplace_back(kTooFewRepetitions);
  }
  judge_saved_row(*row);
  return row;
}

}  // namespace

Rows saved_slope_rows(const Policy& policy, const std::vector<SavedPair>& pairs) {
  std::vector<SavedPair> sized;
  std::vector<Cell> cells;
  for (const SavedPair& pair : pairs) {
    if (results::find(pair.after->params, "live") == nullptr) continue;
    sized.push_back(pair);
    cells.push_back(*pair.after);
  }
  Rows rows;
  for (const HeapSweep& sweep : sweeps_of(cells)) {
    for (const MetricInfo& metric : kMetricsWithSlopes) {
      if (auto row = saved_slope_row(policy, sweep, sized, metric)) rows.push_back(std::move(*row));
    }
  }
  return rows;
}

std::vector<Cell> saved_slope_cells(const Policy& policy, const std::vector<Cell>& cells) {
  std::vector<SavedPair> alone;
  alone.reserve(cells.size());
  for (const Cell& cell : cells) alone.push_back({&cell, &cell, true});
  std::vector<Cell> swept;
  for (const HeapSweep& sweep : sweeps_of(cells)) {
    Cell& cell = swept.emplace_back(Cell{.name = sweep.name});
    for (const MetricInfo& metric : kMetricsWithSlopes) {
      if (auto slopes = slopes_of(policy, sweep, alone, metric)) {
        cell.metrics.push_back(std::move(slopes->after));
      }
    }
  }
  return swept;
}

}  // namespace tare::gate
