#include "harness/measure/summary/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/counters/events/encoding.h"
#include "harness/measure/repetition/callgrind.h"
#include "harness/measure/repetition/checks.h"
#include "harness/measure/summary/lower_bound.h"
#include "harness/measure/summary/overhead.h"
#include "harness/measure/summary/tails.h"
#include "reports/model/failure_counts.h"
#include "reports/model/pairing.h"
#include "reports/stats/median.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

using results::Cell;
using results::Status;

Metric summarise_metric(const std::string& name, const std::vector<launch::Repetition>& rounds,
                        stats::Sampling sampling) {
  Metric summary;
  for (const launch::Repetition& round : rounds) {
    const Metric* metric = results::find(round.metrics, name);
    if (metric == nullptr) continue;
    if (summary.name.empty() || (!summary.value && metric->value)) summary = *metric;
    if (!metric->value) continue;
    summary.samples.push_back(*metric->value);
    summary.count = std::min(summary.count, metric->count);
    if (metric->coverage) summary.coverage = std::min(summary.coverage, metric->coverage);
    if (summary.note.empty()) summary.note = metric->note;
  }
  if (summary.samples.empty()) return summary;
  results::set_estimate(summary, stats::estimate_median(summary.samples, sampling));
  combine_tail(summary, rounds);
  results::take_worst_of_failures(summary);
  if (summary.samples.size() < rounds.size()) {
    summary.note =
        counters::join_notes(summary.note, fmt::format("only {} of {} repetitions gave a value",
                                                       summary.samples.size(), rounds.size()));
  }
  return summary;
}

void add_series(Cell& cell, const Series& part, std::size_t round) {
  Strings columns = part.columns;
  columns.insert(columns.begin(), "repetition");
  auto whole = std::ranges::find(cell.series, part.name, &Series::name);
  if (whole == cell.series.end()) whole = cell.series.insert(whole, {part.name, columns});
  if (whole->columns != columns) {
    throw launch::ProtocolError(
        fmt::format("the columns of series '{}' differ between repetitions", part.name));
  }
  for (const std::vector<results::Value>& row : part.rows) {
    std::vector<results::Value>& numbered =
        whole->rows.emplace_back(1, static_cast<double>(round + 1));
    numbered.insert(numbered.end(), row.begin(), row.end());
  }
}

// With --simulate=auto, a simulated figure only replaces a null. Otherwise it always takes the
// counter's name, and a count from the hardware is kept as hardware_NAME.
void add_simulated(Cell& cell, const Metric& simulated, Simulate mode) {
  const auto timed = std::ranges::find(cell.metrics, simulated.name, &Metric::name);
  if (mode == Simulate::kAuto && (timed == cell.metrics.end() || timed->value)) return;
  if (timed == cell.metrics.end()) {
    cell.metrics.push_back(simulated);
  } else if (!timed->value) {
    *timed = simulated;
  } else if (simulated.value) {
    timed->name = metrics::kHardwareCounts.key_for(timed->name);
    cell.metrics.push_back(simulated);
  }
}

}  // namespace

std::vector<unsigned> Measurements::round_numbers() const {
  std::vector<unsigned> numbers;
  numbers.reserve(rounds.size());
  for (const launch::Repetition& repetition : rounds) {
    numbers.push_back(repetition.rounds.empty() ? static_cast<unsigned>(numbers.size() + 1)
                                                : repetition.rounds.front());
  }
  return numbers;
}

CellStatus status_of(const PlannedCell& planned, const Measurements& measured) {
  if (planned.cell.status != Status::kOk)
    return {.status = planned.cell.status, .reason = planned.cell.reason};
  for (std::size_t at = 0; at < measured.rounds.size(); ++at) {
    const launch::Repetition& round = measured.rounds[at];
    if (round.status != Status::kOk) return {.status = round.status, .reason = round.reason};
    if (const std::string odd = check_difference(round, measured.rounds[0]); !odd.empty()) {
      return {
          .status = Status::kFailed,
          .reason = fmt::format("its checks differ between repetitions 1 and {}: {}", at + 1, odd)};
    }
  }
  if (!measured.simulation || measured.rounds.empty()) return {};
  const launch::Repetition& simulation = *measured.simulation;
  if (simulation.status != Status::kOk)
    return {.status = simulation.status, .reason = simulation.reason};
  const std::string odd =
      simulation.checks.empty() ? "" : check_difference(simulation, measured.rounds[0]);
  if (odd.empty()) return {};
  return {.status = Status::kFailed, .reason = "its checks differ under Callgrind: " + odd};
}

bool rounds_done(const PlannedCell& planned, const Measurements& measured) {
  return measured.rounds.size() >= planned.repetitions ||
         status_of(planned, measured).status != Status::kOk;
}

bool needs_simulation(const PlannedCell& planned, const Measurements& measured) {
  if (planned.simulate != Simulate::kAuto) return planned.simulate == Simulate::kAlways;
  for (const MetricInfo& row : kSimulableCounters) {
    const Metric counted = summarise_metric(row, measured.rounds, stats::Sampling::kFixed);
    if (!counted.name.empty() && !counted.value) return true;
  }
  return measured.rounds.empty();
}

results::Missing unfinished_cells(const Plan& plan, const std::vector<Measurements>& measured) {
  results::Missing missing;
  for (std::size_t index = 0; index < plan.cells.size(); ++index) {
    const PlannedCell& planned = plan.cells[index];
    const Measurements& so_far = measured[index];
    if (status_of(planned, so_far).status != Status::kOk) continue;
    if (so_far.rounds.size() < planned.repetitions) {
      missing.push_back(
          {planned.cell.name,
           fmt::format("{} of {} repetitions ran", so_far.rounds.size(), planned.repetitions)});
    } else if (!so_far.simulation && needs_simulation(planned, so_far)) {
      missing.push_back({planned.cell.name, "it was timed, but not yet simulated"});
    }
  }
  return missing;
}

Cell summarise_cell(const PlannedCell& planned, const Measurements& measured) {
  Cell cell = planned.cell;
  if (CellStatus found = status_of(planned, measured); found.status != Status::kOk) {
    discard_figures(cell, found.status, std::move(found.reason));
    return cell;
  }
  try {
    for (std::size_t at = 0; at < measured.rounds.size(); ++at) {
      const launch::Repetition& round = measured.rounds[at];
      cell.checks = round.checks;
      for (const Metric& metric : round.metrics) {
        if (results::find(cell.metrics, metric.name) != nullptr) continue;
        cell.metrics.push_back(summarise_metric(metric.name, measured.rounds, sampling_of(cell)));
      }
      for (const Series& series : round.series) add_series(cell, series, at);
    }
    if (measured.simulation) {
      std::vector<Metric> simulated = measured.simulation->metrics;
      withhold_unmodelled(planned, simulated);
      for (const Metric& metric : simulated) add_simulated(cell, metric, planned.simulate);
    }
  } catch (const launch::ProtocolError& error) {
    discard_figures(cell, Status::kFailed, error.what());
  }
  return cell;
}

std::vector<Cell> summarise_group(const Plan& plan, const std::vector<std::size_t>& group,
                                  const std::vector<Measurements>& measured) {
  std::vector<std::size_t> done;
  std::vector<Cell> cells;
  for (const std::size_t index : group) {
    if (!rounds_done(plan.cells[index], measured[index])) continue;
    done.push_back(index);
    Cell& cell = cells.emplace_back(summarise_cell(plan.cells[index], measured[index]));
    std::vector<unsigned> rounds = measured[index].round_numbers();
    if (cell.status == Status::kOk && !rounds.empty() && rounds.back() != rounds.size()) {
      cell.rounds = std::move(rounds);
    }
  }
  fail_odd_cells(cells);
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (plan.cells[done[at]].is_baseline() || cells[at].status != Status::kOk) continue;
    add_overheads(plan, done[at], cells, cells[at]);
  }
  add_lower_bounds(cells);
  return cells;
}

}  // namespace tare::measure
