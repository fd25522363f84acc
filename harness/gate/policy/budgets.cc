#include "harness/gate/policy/budgets.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/gate/policy/defaults.h"
#include "harness/gate/policy/metrics.h"
#include "reports/model/amounts.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/edit_distance.h"
#include "runtime/base/errors.h"
#include "runtime/base/strings.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

using results::Cell;

bool matches_one_of(std::string_view pattern, const Strings& names) {
  return std::ranges::any_of(names,
                             [&](const std::string& name) { return matches(pattern, name); });
}

// Refuses unknown metric names. A partial run may lack a plug-in's own metric, so it refuses only
// likely mistakes: a typo, a missing unit suffix, or Google Benchmark's name for a time.
void check_metric_names(const Policy& policy, const std::vector<Cell>& cells, Extent extent) {
  Strings known = default_metrics();
  for (const Cell& cell : cells) {
    if (cell.status != results::Status::kOk) extent = Extent::kPart;
    for (const Metric& metric : cell.metrics) add_once(known, metric.name);
  }
  const auto check = [&](const std::string& pattern, const std::string& origin) {
    if (matches_one_of(pattern, known) || metrics::kSlopes.matches(pattern)) return;
    const bool misspelt = pattern == "real_time" || pattern == "cpu_time" ||
                          std::ranges::any_of(known, [&](const std::string& name) {
                            return edit_distance(name, pattern) <= 2 || name == pattern + "_ns" ||
                                   name == pattern + "_bytes";
                          });
    if (misspelt || extent == Extent::kWhole) {
      throw unknown_name(origin, "metric", pattern, known);
    }
  };
  for (const Override& rule : policy.overrides) check(rule.metric, rule.origin);
  for (const Budget& budget : policy.budgets) check(budget.metric, budget.origin);
}

// Whether `other` is `cell` with the plug-in `peer` in place of its own.
bool is_counterpart(const Cell& cell, const Cell& other, const std::string& peer) {
  int swapped = 0;
  for (const auto role : {&Cell::tracer, &Cell::collector, &Cell::probes}) {
    if (other.*role == cell.*role) continue;
    if (other.*role != peer) return false;
    ++swapped;
  }
  return swapped == 1 && other.workload == cell.workload && other.input == cell.input &&
         std::ranges::all_of(cell.params, [&](const auto& param) {
           const auto* same = results::find(other.params, param.name);
           return same == nullptr || same->value == param.value;
         });
}

const Cell* peer_of(const Budget& budget, const Cell& cell, const std::vector<Cell>& cells) {
  const std::string name = renamed(budget.benchmark, budget.peer, cell.name).value_or(budget.peer);
  if (const Cell* named = results::find(cells, name)) return named;
  const auto found = std::ranges::find_if(
      cells, [&](const Cell& other) { return is_counterpart(cell, other, budget.peer); });
  return found == cells.end() ? nullptr : &*found;
}

Row budget_row(const Budget& budget, const Cell& cell, const Metric& metric,
               const std::vector<Cell>& cells) {
  Row row{.name = cell.name,
          .metric = metric.name,
          .kind = budget.peer.empty() ? Kind::kBudget : Kind::kPeerRatio,
          .unit = metric.unit,
          .source = metric.source,
          .new_value = metric.value,
          .scale = Scale::kValue,
          .limit = {.better = budget.better},
          .threshold = budget.threshold.value,
          .peer = budget.peer,
          .origin = budget.origin};
  if (!metric.value) {
    worsen(row, Verdict::kInvalid, "NEW has no value: " + metric.reason);
  } else if (budget.peer.empty()) {
    check_unit(budget.threshold, metric, budget.origin);
  } else if (const Cell* peer = peer_of(budget, cell, cells)) {
    row.peer = peer->name;
    if (!reports::value_of(*peer, metric.name))
      worsen(row, Verdict::kInvalid, "the peer has no value");
  } else {
    worsen(row, Verdict::kInvalid,
           "the peer was not run: choose it too, with --tracer, --collector or --filter");
  }
  return row;
}

}  // namespace

Rows start_budget_rows(const Policy& policy, const std::vector<Cell>& cells, Extent extent) {
  check_metric_names(policy, cells, extent);
  Rows rows;
  for (const Budget& budget : policy.budgets) {
    bool matched = false;
    const Cell* subject = nullptr;
    for (const Cell& cell : cells) {
      const bool is_peer =
          !budget.peer.empty() &&
          contains({cell.name, cell.tracer, cell.collector, cell.probes}, budget.peer);
      if (is_peer || !matches(budget.benchmark, cell.name)) continue;
      subject = &cell;
      matched = matched || cell.status != results::Status::kOk;  // It has an invalid row already.
      for (const Metric& metric : cell.metrics) {
        if (!matches(budget.metric, metric.name)) continue;
        matched = true;
        if (!metric.value && is_absent_without_pauses(cell, metric.name)) continue;
        rows.push_back(budget_row(budget, cell, metric, cells));
      }
    }
    if (matched) continue;
    if (extent == Extent::kWhole) {
      throw UsageError(fmt::format("{}: no benchmark that matches '{}' has the metric {}",
                                   budget.origin, budget.benchmark, budget.metric),
                       "run one that does, or take this entry out of the policy");
    }
    if (subject == nullptr) continue;
    rows.push_back({.name = subject->name,
                    .metric = budget.metric,
                    .kind = Kind::kShown,
                    .notes = {budget.origin + " is not applied: nothing that ran has this metric"},
                    .origin = budget.origin});
  }
  return rows;
}

bool awaits_estimate(const Row& row) {
  return row.kind != Kind::kShown && row.verdict != Verdict::kInvalid;
}

void check_benchmark_patterns(const Policy& policy, const Strings& names) {
  const auto check = [&](const std::string& pattern, const std::string& origin) {
    if (pattern == "*" || matches_one_of(pattern, names)) return;
    const Strings nearest = nearest_names(pattern, names);
    throw UsageError(
        fmt::format("{}: no benchmark matches '{}'", origin, pattern),
        "a pattern covers the whole name, and * stands for any text" +
            (nearest.empty() ? "" : fmt::format("; the nearest name is '{}'", nearest[0])));
  };
  for (const Override& rule : policy.overrides) check(rule.benchmark, rule.origin);
  for (const Budget& budget : policy.budgets) check(budget.benchmark, budget.origin);
}

}  // namespace tare::gate
