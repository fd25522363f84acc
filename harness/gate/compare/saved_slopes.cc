#include "harness/gate/compare/saved_slopes.h"

#include <algorithm>
#include <cstdint>

#include "harness/gate/compare/drift.h"
#include "harness/gate/policy/metrics.h"
#include "harness/gate/sampling/slopes.h"
#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

using results::Cell;

// One side's slope, with a sample for each repetition that all the sweep's members have.
std::optional<Metric> saved_slope(const Policy& policy, const HeapSweep& sweep,
                                  const std::vector<SavedPair>& pairs, const MetricInfo& metric,
                                  const Cell* SavedPair::* side) {
  double floor = 1;
  OpenEnum<Source> source;
  std::vector<const Metric*> members;
  std::size_t rounds = SIZE_MAX;
  for (const std::size_t member : sweep.members) {
    const auto row = start_row(policy, *pairs[member].before, *pairs[member].after, metric);
    const Metric* tail = reports::measured(*(pairs[member].*side), metric);
    if (!row || tail == nullptr) return std::nullopt;
    floor = std::max(floor, row->limit.floor);
    source = row->source;
    members.push_back(tail);
    rounds = std::min(rounds, tail->samples.size());
  }
  if (rounds == 0) return std::nullopt;
  Metric slope;
  std::vector<double> exponents;
  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<double> tails;
    tails.reserve(members.size());
    for (const Metric* member : members) tails.push_back(member->samples[round]);
    slope = slope_metric(sweep, metric, tails, floor, source);
    exponents.push_back(slope.value.value_or(0));
  }
  slope.value = median_bounds(exponents).value;
  slope.samples = exponents;
  return slope;
}

double range_of(const std::vector<double>& values) {
  const auto [least, most] = std::ranges::minmax(values);
  return most - least;
}

std::optional<Row> saved_slope_row(const Policy& policy, const HeapSweep& sweep,
                                   const std::vector<SavedPair>& pairs, const MetricInfo& metric) {
  const auto old_slope = saved_slope(policy, sweep, pairs, metric, &SavedPair::before);
  const auto new_slope = saved_slope(policy, sweep, pairs, metric, &SavedPair::after);
  if (!old_slope || !new_slope) return std::nullopt;
  const std::vector<double>& before = old_slope->samples;
  const std::vector<double>& after = new_slope->samples;
  const bool one_machine = std::ranges::all_of(
      sweep.members, [&](std::size_t member) { return pairs[member].one_machine; });
  std::optional<Row> row =
      start_row(policy, {.name = sweep.name, .metrics = {*old_slope}},
                {.name = sweep.name, .metrics = {*new_slope}}, new_slope->name);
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
      if (auto slope = saved_slope(policy, sweep, alone, metric, &SavedPair::after)) {
        cell.metrics.push_back(std::move(*slope));
      }
    }
  }
  return swept;
}

}  // namespace tare::gate
