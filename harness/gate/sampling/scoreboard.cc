#include "harness/gate/sampling/scoreboard.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/gate/policy/metrics.h"
#include "harness/gate/sampling/outliers.h"
#include "harness/measure/repetition/checks.h"
#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

bool is_exact(const Ledger& ledger, Side side, const std::string& metric) {
  const Metric* figure = results::find(ledger.medians(side).metrics, metric);
  return figure != nullptr && may_be_exact(*figure) && ledger.column(metric)->repeats(side);
}

std::optional<double> figure_in(const Column* column, Side side, std::size_t pair) {
  if (column == nullptr || pair >= column->by_pair[side].size()) return std::nullopt;
  return column->by_pair[side][pair];
}

// Runs of one round are close in time and in random order, so they pair as OLD and NEW do.
stats::MedianSequence ratios_to_peer(const Column& own, const Column& peer) {
  stats::MedianSequence ratios;
  for (std::size_t pair = 0; pair < own.by_pair[kNew].size(); ++pair) {
    const auto figure = figure_in(&own, kNew, pair);
    const auto peer_figure = figure_in(&peer, kNew, pair);
    if (figure && peer_figure) ratios.add(paired_ratio(*peer_figure, *figure));
  }
  return ratios;
}

}  // namespace

Scoreboard::Scoreboard(const Comparison& comparison, const Policy& policy, unsigned shards)
    : comparison_(comparison),
      policy_(policy),
      shards_(shards),
      pairs_(comparison.trials.size()),
      first_checks_(comparison.trials.size()) {
  std::vector<results::Cell> compared;
  for (const Benchmark& benchmark : comparison.benchmarks) {
    accounts_.push_back({.ledger = Ledger(benchmark.identity),
                         .is_compared = benchmark.has_old,
                         .lengthens = benchmark.lengthens});
    if (benchmark.lengthens) ++long_accounts_;
    const bool may_be_swept = benchmark.has_old && !benchmark.lengthens;
    compared.push_back(may_be_swept ? benchmark.identity[kNew] : results::Cell{});
  }
  for (HeapSweep& sweep : sweeps_of(compared)) {
    BothSides<results::Cell> identity = comparison.benchmarks[sweep.members.front()].identity;
    for (results::Cell& cell : identity) cell.name = sweep.name;
    std::vector<std::size_t> trials;
    for (std::size_t index = 0; index < comparison.trials.size(); ++index) {
      const Trial& trial = comparison.trials[index];
      if (!trial.is_simulated && std::ranges::count(sweep.members, trial.benchmark) != 0) {
        trials.push_back(index);
      }
    }
    sweeps_.push_back({std::move(sweep), std::move(trials), accounts_.size()});
    accounts_.push_back({.ledger = Ledger(identity)});
  }
}

bool Scoreboard::is_void(std::size_t trial) const {
  return !accounts_[comparison_.trials[trial].benchmark].failure.empty();
}

std::string Scoreboard::fault_in(std::size_t trial, const Pair& pair) {
  for (const Side side : kSides) {
    if (pair[side].status != results::Status::kOk) return failure_of(side, pair[side]);
  }
  // The work of long processes may change from pair to pair, and their checks with it.
  if (pairs_[trial] == 0 || comparison_.is_long(trial))
    first_checks_[trial].checks = pair[kNew].checks;
  std::string difference = measure::check_difference(pair[kNew], first_checks_[trial]);
  if (!difference.empty()) return "NEW's checks differ from run to run: " + difference;
  if (!accounts_[comparison_.trials[trial].benchmark].is_compared) return {};
  difference = measure::check_difference(pair[kNew], pair[kOld]);
  return difference.empty() ? "" : "NEW's checks differ from OLD's: " + difference;
}

void Scoreboard::record(std::size_t trial, Pair pair) {
  Account& account = accounts_[comparison_.trials[trial].benchmark];
  account.is_stale = true;
  account.failure = fault_in(trial, pair);
  if (!account.failure.empty()) {
    if (account.lengthens) account.failure.insert(0, "in a long process, ");
    return;
  }
  for (results::Cell& cell : pair) add_net_event_cost(cell);
  account.ledger.add({trial}, pairs_[trial]++, pair);
}

// The sweep's slope in its next round. All members use the highest of their noise floors, since
// differing floors would themselves produce a slope.
std::optional<Metric> Scoreboard::slope(const Sweep& sweep, const MetricInfo& metric,
                                        Side side) const {
  std::vector<double> tails;
  double floor_ns = 1;
  OpenEnum<Source> source;
  for (const std::size_t member : sweep.cells.members) {
    const Ledger& ledger = accounts_[member].ledger;
    const auto tail = figure_in(ledger.column(metric), side, sweep.rounds);
    if (!tail) return std::nullopt;
    tails.push_back(*tail);
    const auto row = start_row(policy_, ledger.medians(kOld), ledger.medians(kNew), metric);
    if (row) floor_ns = std::max(floor_ns, row->limit.floor);
    source = results::find(ledger.medians(side).metrics, metric)->source;
  }
  return slope_metric(sweep.cells, metric, tails, floor_ns, source);
}

// Fits the slopes of each round that every member has finished.
void Scoreboard::extend(Sweep& sweep) {
  Account& account = accounts_[sweep.account];
  if (std::ranges::any_of(sweep.trials, [&](std::size_t trial) { return is_void(trial); })) {
    account.is_compared = false;
    account.is_stale = true;
    return;
  }
  const auto has_round = [&](std::size_t trial) { return pairs_[trial] > sweep.rounds; };
  for (; std::ranges::all_of(sweep.trials, has_round); ++sweep.rounds) {
    Pair slopes;
    for (const MetricInfo& metric : kMetricsWithSlopes) {
      const auto old_slope = slope(sweep, metric, kOld);
      const auto new_slope = slope(sweep, metric, kNew);
      if (!old_slope || !new_slope) continue;
      slopes[kOld].metrics.push_back(*old_slope);
      slopes[kNew].metrics.push_back(*new_slope);
    }
    account.ledger.add(sweep.trials, sweep.rounds, slopes);
    account.is_stale = true;
  }
}

void Scoreboard::add_notes(PendingRow& pending) const {
  for (const std::size_t trial : pending.trials) {
    for (const std::string& note : comparison_.trials[trial].notes)
      add_once(pending.row.notes, note);
  }
}

void Scoreboard::keep_first_verdict(PendingRow& pending, std::string_view evidence) {
  Row& row = pending.row;
  if (!pending.is_sampled || row.kind == Kind::kShown) return;
  const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", evidence, row.name, row.metric,
                                      to_string(row.kind), row.peer, row.threshold);
  const auto earlier = decided_.find(key);
  if (earlier != decided_.end() && earlier->second.verdict != row.verdict) {
    row = earlier->second;
  } else if (row.verdict != Verdict::kInconclusive) {
    decided_[key] = row;
  }
}

// The false-alarm risk for one row of long processes, of which the account has `rows`. Each budget
// may add another row.
double Scoreboard::long_risk(std::size_t rows) const {
  const std::size_t sharing = shards_ * long_accounts_ * (rows + policy_.budgets.size());
  return kLongProcessesShareOfRisk * kAlarmRisk / static_cast<double>(sharing);
}

// `rows` is how many the account has.
void Scoreboard::judge_row(PendingRow& pending, const Account& account, std::size_t rows,
                           Look look) {
  const Ledger& ledger = account.ledger;
  const Column& column = *ledger.column(pending.row.metric);
  pending.trials = column.trials;
  add_notes(pending);
  const auto& samples = pending.row.scale == Scale::kRatio ? column.ratios : column.differences;
  const double risk = account.lengthens ? long_risk(rows) : kMediansShareOfRisk * alarm_risk_;
  if (is_exact(ledger, kOld, column.name) && is_exact(ledger, kNew, column.name)) {
    estimate_exactly(pending, samples);
  } else {
    estimate(pending, samples, risk, look);
  }
  keep_first_verdict(pending, account.lengthens ? "long" : "median");

  if (account.lengthens) {
    const std::vector<PendingRow>& short_ones = accounts_[*account.lengthens].pending_rows;
    const auto same = std::ranges::find_if(
        short_ones, [&](const PendingRow& other) { return other.row.metric == column.name; });
    screen(pending, same != short_ones.end() ? &same->row : nullptr);
  } else if (!metrics::kSlopes.matches(column.name) && column.name != metrics::kNetNsPerEvent) {
    // Those two may be zero or less, where a ratio means nothing.
    judge_outliers(pending, column, kOutliersShareOfRisk * alarm_risk_, look);
  }
}

void Scoreboard::refresh(Account& account, Look look) {
  const Ledger& ledger = account.ledger;
  account.is_stale = false;
  account.pending_rows.clear();
  if (!account.failure.empty()) {
    account.pending_rows.push_back({invalid_row(ledger.medians(kNew).name, account.failure)});
    return;
  }
  if (!account.is_compared) return;
  Rows rows = start_rows(policy_, ledger.medians(kOld), ledger.medians(kNew));
  if (account.lengthens)
    std::erase_if(rows, [](const Row& row) { return row.kind == Kind::kShown; });
  for (Row& row : rows) {
    PendingRow& pending = account.pending_rows.emplace_back(PendingRow{std::move(row)});
    if (ledger.column(pending.row.metric) != nullptr && pending.row.verdict != Verdict::kInvalid) {
      judge_row(pending, account, rows.size(), look);
    }
  }
}

void Scoreboard::add_budgets(std::vector<PendingRow>& pending_rows, Look look) {
  if (policy_.budgets.empty() && policy_.overrides.empty())
    return;  // Overrides' names are checked here too.
  for (std::size_t trial = 0; trial < pairs_.size(); ++trial) {
    // Wait until every trial has run, or its metrics would seem to be missing.
    if (pairs_[trial] == 0 && !is_void(trial) && !comparison_.is_long(trial)) return;
  }
  std::vector<results::Cell> cells;
  std::map<std::string, const Ledger*> ledgers;
  bool is_whole = comparison_.extent == Extent::kWhole;
  for (const Account& account : accounts_) {
    if (account.lengthens) continue;
    if (!account.failure.empty()) {
      is_whole = false;
    } else if (!account.ledger.medians(kNew).metrics.empty()) {
      cells.push_back(account.ledger.medians(kNew));
      ledgers[cells.back().name] = &account.ledger;
    }
  }
  for (Row& row : start_budget_rows(policy_, cells, is_whole ? Extent::kWhole : Extent::kPart)) {
    PendingRow& pending = pending_rows.emplace_back(PendingRow{std::move(row)});
    if (!awaits_estimate(pending.row)) continue;
    const Ledger& ledger = *ledgers.at(pending.row.name);
    const Column& column = *ledger.column(pending.row.metric);
    pending.trials = column.trials;
    stats::MedianSequence samples = column.values[kNew];
    bool exact = is_exact(ledger, kNew, column.name);
    if (pending.row.kind == Kind::kPeerRatio) {
      const Ledger& peer = *ledgers.at(pending.row.peer);
      const Column& peer_column = *peer.column(column.name);
      samples = ratios_to_peer(column, peer_column);
      exact = exact && is_exact(peer, kNew, column.name);
      for (const std::size_t trial : peer_column.trials) pending.trials.push_back(trial);
    }
    add_notes(pending);
    if (pending.row.kind == Kind::kBudget && metrics::counts_failures(column.name) &&
        pending.row.limit.better == Better::kLower) {
      judge_value(pending, samples.greatest(), samples.count());
    } else if (exact && samples.count() > 0) {
      estimate_exactly(pending, samples);
    } else {
      estimate(pending, samples, kMediansShareOfRisk * alarm_risk_, look);
    }
    keep_first_verdict(pending, "budget");
  }
}

// A Google Benchmark program's times are for one iteration, so their budgets hold at any length.
void Scoreboard::add_long_budgets(std::vector<PendingRow>& pending_rows, Look look) {
  for (std::size_t at = 0, count = pending_rows.size(); at < count; ++at) {
    const Row row = pending_rows[at].row;
    if (row.kind != Kind::kBudget || row.unit != "ns" || !awaits_estimate(row)) continue;
    for (const Account& account : accounts_) {
      const results::Cell& cell = account.ledger.medians(kNew);
      if (!account.lengthens || cell.name != row.name || !reports::is_benchmark(cell)) continue;
      const Column* column = account.ledger.column(row.metric);
      if (column == nullptr || !account.failure.empty()) continue;
      PendingRow& pending = pending_rows.emplace_back(
          PendingRow{.row = row, .trials = column->trials, .is_long = true});
      pending.row.notes.clear();
      pending.row.new_value = column->values[kNew].median();
      add_notes(pending);
      estimate(pending, column->values[kNew], long_risk(account.pending_rows.size()), look);
      keep_first_verdict(pending, "long");
      screen(pending, nullptr);
    }
  }
}

std::vector<PendingRow> Scoreboard::look(Look look) {
  for (Sweep& sweep : sweeps_) extend(sweep);
  std::vector<PendingRow> pending_rows;
  for (Account& account : accounts_) {
    if (account.is_stale || look == Look::kLast) refresh(account, look);
    for (const PendingRow& pending : account.pending_rows) {
      pending_rows.push_back(pending);
      pending_rows.back().is_long = account.lengthens.has_value();
    }
  }
  add_budgets(pending_rows, look);
  add_long_budgets(pending_rows, look);

  // Every trial gets its second pair before any gets the five that the earliest verdict needs, so
  // all gated rows are counted by then. Long processes come later, and have their own share of the
  // risk.
  const auto gated = std::ranges::count_if(pending_rows, [](const PendingRow& pending) {
    return pending.row.kind != Kind::kShown && !pending.is_long;
  });
  alarm_risk_ = kAlarmRisk / (shards_ * std::max(static_cast<double>(gated), 1.0));
  return pending_rows;
}

}  // namespace tare::gate
