#include "harness/gate/compare/figures.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/gate/compare/drift.h"
#include "harness/gate/compare/failures.h"
#include "harness/gate/policy/budgets.h"
#include "harness/gate/policy/defaults.h"
#include "harness/gate/policy/metrics.h"
#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

using results::Cell;
using Swings = std::map<std::string, double>;

constexpr const char* kNoSamples =
    "a file has only aggregates, which are never used as samples: save its repetitions too";

// docs/metrics.md: with several threads, the simulator's counts vary by a few percent.
constexpr double kThreadedSimulationDrift = 1.1;

std::vector<double> saved_samples(const Cell* cell, const std::string& name) {
  const Metric* metric = cell == nullptr ? nullptr : results::find(cell->metrics, name);
  if (metric == nullptr) return {};
  std::vector<double> samples = metric->samples;
  std::erase_if(samples, [](double sample) { return !std::isfinite(sample); });
  if (samples.empty() && metric->value && may_be_exact(*metric)) samples = {*metric->value};
  return samples;
}

bool never_varies(const std::vector<double>& samples) {
  return std::adjacent_find(samples.begin(), samples.end(), std::not_equal_to<>()) == samples.end();
}

// Whether the figure depends only on the code, so that it can be compared across machines.
bool is_machine_independent(const Row& row, const Metric& metric, const std::vector<double>& before,
                            const std::vector<double>& after) {
  if (metrics::counts_failures(metric.name)) {
    return row.samples > 0 && is_exact_change(before, after);
  }
  // Only OLD's swing counts. Otherwise a change that makes the figure erratic would loosen its own
  // test.
  return may_be_exact(metric) && swing_of(before).value_or(1) <= 1 + row.limit.tolerance;
}

// Whether some repetitions gave no value. That is normal for a simulation, which runs once, and for
// pause metrics, since a repetition may never pause.
bool lacks_repetitions(const Cell& cell, const Row& row) {
  if (row.source == Source::kSimulated || metrics::has(row.metric, &MetricInfo::needs_pause))
    return false;
  const std::size_t given = saved_samples(&cell, row.metric).size();
  return std::ranges::any_of(cell.metrics,
                             [&](const Metric& other) { return other.samples.size() > given; });
}

// Makes a passing row inconclusive if some repetitions gave no value: they may be the bad ones.
void require_every_repetition(Row& row, const Cell& cell) {
  if (row.kind == Kind::kShown || row.verdict != Verdict::kPass || !lacks_repetitions(cell, row)) {
    return;
  }
  worsen(row, Verdict::kInconclusive, "some of NEW's repetitions gave no value");
}

// start_row() gives Kind::kShown to a figure that NEW lacks for a good reason, or has from another
// source. If the policy would gate that figure, this makes the row inconclusive.
void require_both_sides(Row& row, const Policy& policy, const SavedPair& pair) {
  if (row.kind != Kind::kShown || is_absent_without_pauses(*pair.after, row.metric)) return;
  Cell renamed = *pair.before;
  renamed.name = row.name;
  const std::optional<Row> alone = start_row(policy, renamed, renamed, row.metric);
  if (!alone || alone->kind == Kind::kShown) return;
  row.kind = Kind::kPresence;
  row.verdict = Verdict::kInconclusive;
}

// Whether threads took turns under the simulator: several workers, or a collection beside one.
bool had_several_threads(const Cell& cell) {
  const auto is_several = [&](const char* parameter) {
    const auto* count = results::find(cell.params, parameter);
    return count != nullptr && count->value != "1";
  };
  return is_several("workers") || is_several("threads") ||
         (!cell.has(Trait::kSimulatesOnOneThread) &&
          reports::value_of(cell, metrics::kPauseCount) > 0.0);
}

// For each metric, the median over the benchmarks of the larger of the two runs' swings.
Swings typical_swings(const std::vector<SavedPair>& pairs) {
  std::map<std::string, std::vector<double>> seen;
  for (const SavedPair& pair : pairs) {
    for (const Metric& metric : pair.after->metrics) {
      const auto before = swing_of(saved_samples(pair.before, metric.name));
      const auto after = swing_of(saved_samples(pair.after, metric.name));
      if (before && after) seen[metric.name].push_back(std::max(*before, *after));
    }
  }
  Swings swings;
  for (const auto& [metric, all] : seen) swings[metric] = median_bounds(all).value;
  return swings;
}

// A log is one run, but its many pauses bound each of its percentiles.
void bound_logs(Row& row, const SavedPair& pair, double drift_factor) {
  constexpr std::uint64_t kFewestPauses = 6;  // Their range holds the median 95 times in 100.
  const Metric& before = *results::find(pair.before->metrics, row.metric);
  const Metric& after = *results::find(pair.after->metrics, row.metric);
  row.samples = std::min(before.count, after.count);
  if (row.samples < kFewestPauses) {
    row.notes.emplace_back("a log has too few pauses to show how much they vary");
    return;
  }
  const auto bounds_of = [](const Metric& metric) {
    const double value = metric.value.value_or(0);
    return Bounds{value, metric.low.value_or(value), metric.high.value_or(value)};
  };
  row.estimate = unpaired_bounds(row, bounds_of(before), bounds_of(after), 1, drift_factor);
}

void bound_saved_row(Row& row, const SavedPair& pair, const Swings& swings, double drift) {
  const Metric& metric = *results::find(pair.after->metrics, row.metric);
  const std::vector<double> before = saved_samples(pair.before, row.metric);
  const std::vector<double> after = saved_samples(pair.after, row.metric);
  row.samples = std::min(before.size(), after.size());
  const bool is_portable = is_machine_independent(row, metric, before, after);
  // With no estimate, a gated row is inconclusive.
  if (!pair.one_machine && !is_portable) {
    row.notes.emplace_back(kOtherMachines);
    return;
  }
  if (contains(pair.ambiguous_metrics, row.metric)) {
    row.notes.emplace_back(
        "under Threads, the two versions of Google Benchmark may define this figure differently: "
        "build both sides with one");
    return;
  }
  if (row.kind == Kind::kShown) return;
  if (!is_portable && pair.before->metrics == pair.after->metrics) {
    row.notes.emplace_back("both files hold the very same measurement");
    const double none = row.scale == Scale::kRatio ? 1 : 0;
    row.estimate = Bounds{none, none, none};
    return;
  }
  if (row.samples == 0) {
    row.notes.emplace_back(kNoSamples);
    return;
  }
  if (reports::is_log(*pair.after) && metric.low) return bound_logs(row, pair, 1 + drift);
  if (metrics::counts_failures(row.metric)) return bound_failures(row, before, after, 1 + drift);
  const GateDefault usual = default_for(*pair.after, metric);
  // Even memory drifts with speed, as a concurrent collector's heap grows while it marks.
  const bool follows_speed = !is_portable && row.metric != metrics::kInstructions;
  double drift_factor = follows_speed ? 1 + drift : 1;
  double swing = 1;
  if (metric.source == Source::kSimulated && row.samples == 1 && before != after &&
      had_several_threads(*pair.before)) {
    row.notes.emplace_back("simulated once with several threads, whose counts vary by up to 10%");
    drift_factor = kThreadedSimulationDrift;
  } else if (is_portable) {
    if (never_varies(before) && never_varies(after)) row.kind = Kind::kExact;
  } else if (row.samples >= kFewestRepetitions) {
    if (swings.contains(row.metric)) swing = swings.at(row.metric);
  } else {
    row.notes.emplace_back(kTooFewRepetitions);
    // One run's tail can be any multiple of another's.
    if (usual.treatment == Treatment::kTail) return;
    swing = kAssumedSwing;
  }
  // If NEW ran on a noisier machine, OLD's tail would have been at least as long as that noise.
  Bounds baseline = median_bounds(before);
  if (usual.noise != nullptr) {
    for (const double noise : saved_samples(pair.after, *usual.noise)) {
      baseline.high = std::max(baseline.high, noise);
    }
  }
  // A machine-independent figure has no noise, so its worst repetition counts.
  const Bounds now = is_portable ? bounds_to_worst(after, row.limit.better) : median_bounds(after);
  row.estimate = unpaired_bounds(row, baseline, now, swing, drift_factor);
}

// The bounds of a budgeted figure, or of one side of a ratio to a peer.
Bounds budget_bounds(const Row& row, const Metric& metric, const std::vector<double>& samples) {
  if (metrics::counts_failures(metric.name)) {
    const double worst = std::ranges::max(samples);
    return {worst, worst, worst};
  }
  // A budget on an exact figure or on a maximum must hold in every repetition.
  const bool holds_for_each =
      may_be_exact(metric) || metrics::has(metric.name, &MetricInfo::is_maximum);
  return holds_for_each && row.kind == Kind::kBudget ? bounds_to_worst(samples, row.limit.better)
                                                     : median_bounds(samples);
}

}  // namespace

void judge_saved_row(Row& row) {
  row.verdict = judge(row, Look::kLast);
  if (row.verdict == Verdict::kInconclusive) row.detectable = detectable_change(row);
}

std::vector<Rows> saved_figure_rows(const Policy& policy, const std::vector<SavedPair>& pairs) {
  const Swings swings = typical_swings(pairs);
  std::vector<Rows> all;
  all.reserve(pairs.size());
  for (const SavedPair& pair : pairs) {
    for (Row& row : all.emplace_back(start_rows(policy, *pair.before, *pair.after))) {
      if (!row.old_value || !row.new_value) {
        require_both_sides(row, policy, pair);
        continue;
      }
      bound_saved_row(row, pair, swings, policy.drift.value_or(kDefaultDrift));
      judge_saved_row(row);
      if (!lacks_repetitions(*pair.before, row)) require_every_repetition(row, *pair.after);
    }
  }
  return all;
}

void finish_saved_budget(Row& row, const std::vector<Cell>& cells) {
  if (!awaits_estimate(row)) return;
  const Cell* cell = results::find(cells, row.name);
  const std::vector<double> own = saved_samples(cell, row.metric);
  const std::vector<double> peer = row.kind == Kind::kBudget
                                       ? std::vector<double>(own.size(), 1.0)
                                       : saved_samples(results::find(cells, row.peer), row.metric);
  row.samples = std::min(own.size(), peer.size());
  if (row.samples == 0) {
    row.notes.emplace_back(kNoSamples);
  } else {
    const auto over = [](double figure, double divisor) {
      if (divisor > 0) return figure / divisor;
      return figure <= divisor ? 1 : kUnbounded;
    };
    const Metric& metric = *results::find(cell->metrics, row.metric);
    Bounds figure = budget_bounds(row, metric, own);
    if (row.samples < kFewestRepetitions && !may_be_exact(metric) &&
        !metrics::counts_failures(metric.name)) {
      row.notes.emplace_back(kTooFewRepetitions);
      figure.low = std::min(figure.low / kAssumedSwing, figure.low * kAssumedSwing);
      figure.high = std::max(figure.high / kAssumedSwing, figure.high * kAssumedSwing);
    }
    const Bounds divisor = budget_bounds(row, metric, peer);
    row.estimate = Bounds{over(figure.value, divisor.value), over(figure.low, divisor.high),
                          over(figure.high, divisor.low)};
  }
  judge_saved_row(row);
  require_every_repetition(row, *cell);
}

}  // namespace tare::gate
