#include "harness/gate/policy/metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/gate/policy/defaults.h"
#include "reports/model/amounts.h"
#include "reports/model/labels/cells.h"
#include "reports/model/labels/counter_event.h"
#include "reports/model/pairing.h"
#include "runtime/base/errors.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

using results::Cell;

// Sets the row's limit and kind. False if the metric is to be left out.
bool apply_policy(const Policy& policy, const Cell& old_cell, const Cell& new_cell,
                  const Metric& metric, Row& row) {
  const GateDefault usual = default_for(new_cell, metric);
  const bool is_tail = usual.treatment == Treatment::kTail;
  bool gated = is_tail || usual.treatment == Treatment::kPlain;
  bool wanted = usual.treatment != Treatment::kOmitted;
  row.has_direction = Better{metric.better} != Better::kNeither;
  row.limit = {.better = metric.better == Better::kHigher ? Better::kHigher : Better::kLower,
               .tolerance = policy.tolerance.value_or(usual.tolerance),
               .floor = usual.floor};
  if (is_tail) row.limit.tolerance = std::max(row.limit.tolerance, usual.tolerance);
  // Only OLD's noise counts. Otherwise a change that disturbs the machine would raise its own
  // floor.
  if (usual.noise != nullptr) {
    row.limit.floor =
        std::max(row.limit.floor, reports::value_of(old_cell, *usual.noise).value_or(0));
  }

  std::string_view gated_at;
  for (const Override& rule : policy.overrides) {
    if (!matches(rule.benchmark, row.name) || !matches(rule.metric, metric.name)) continue;
    // Naming a metric gates it. A pattern only adjusts those that are gated already.
    const bool named = rule.metric == metric.name &&
                       (usual.treatment != Treatment::kIncidental || rule.benchmark != "*");
    if (rule.gated.value_or(named)) gated_at = rule.origin;
    gated = rule.gated.value_or(gated || named);
    wanted = wanted || gated || named;
    row.limit.tolerance = rule.tolerance.value_or(row.limit.tolerance);
    row.limit.better = rule.better.value_or(row.limit.better);
    row.has_direction = row.has_direction || rule.better;
    if (rule.floor && gated) {
      check_unit(*rule.floor, metric, rule.origin);
      row.limit.floor = rule.floor->value;
    }
  }
  if (gated && !row.has_direction && !gated_at.empty()) {
    throw UsageError(
        fmt::format("{}: it isn't known whether more {} is better or worse", gated_at, metric.name),
        R"(give it a [[rule]] with better = "lower" or "higher")");
  }
  if (!gated) row.kind = Kind::kShown;
  return wanted;
}

std::string why_no_value(const char* side, const Cell& cell, std::string_view name) {
  if (is_absent_without_pauses(cell, name)) return fmt::format("{} never paused", side);
  const Metric* metric = results::find(cell.metrics, name);
  const bool explained = metric != nullptr && !metric->reason.empty();
  return fmt::format("{} has no value{}{}", side, explained ? ": " : "",
                     explained ? metric->reason : "");
}

void note_coverage(const Metric& metric, Row& row) {
  if (metric.coverage.value_or(1) >= 1) return;
  add_once(row.notes, "the counter was multiplexed, so its count is scaled from part of the run");
}

const Metric* finite_metric(const Cell& cell, std::string_view name) {
  const Metric* metric = reports::measured(cell, name);
  return metric != nullptr && std::isfinite(metric->value.value_or(0)) ? metric : nullptr;
}

}  // namespace

void add_net_event_cost(Cell& cell) {
  const Metric* gross = reports::measured(cell, metrics::kNsPerEvent);
  const Metric* clock = reports::measured(cell, metrics::kClockNs);
  if (gross == nullptr || clock == nullptr || gross->samples.size() != clock->samples.size() ||
      results::find(cell.metrics, metrics::kNetNsPerEvent) != nullptr) {
    return;
  }
  Metric net = metrics::kNetNsPerEvent.of(gross->value.value_or(0) - clock->value.value_or(0));
  net.samples = gross->samples;
  for (std::size_t at = 0; at < net.samples.size(); ++at) net.samples[at] -= clock->samples[at];
  std::erase_if(net.samples, [](double sample) { return !std::isfinite(sample); });
  if (!net.samples.empty()) results::set_estimate(net, stats::estimate_median(net.samples));
  cell.metrics.push_back(std::move(net));
}

bool may_be_exact(const Metric& metric) {
  return metric.source == Source::kSimulated || metrics::has(metric.name, &MetricInfo::is_exact);
}

std::optional<Row> start_row(const Policy& policy, const Cell& old_cell, const Cell& new_cell,
                             std::string_view metric) {
  const Metric* before = finite_metric(old_cell, metric);
  const Metric* after = finite_metric(new_cell, metric);
  if (before == nullptr && after == nullptr) return std::nullopt;
  const Metric& either = after != nullptr ? *after : *before;
  Row row{
      .name = new_cell.name, .metric = either.name, .unit = either.unit, .source = either.source};
  if (!apply_policy(policy, old_cell, new_cell, either, row)) return std::nullopt;
  if (before != nullptr) row.old_value = before->value;
  if (after != nullptr) row.new_value = after->value;

  if (before == nullptr) {
    row.kind = Kind::kShown;
    row.notes.push_back(why_no_value("OLD", old_cell, metric));
  } else if (after == nullptr) {
    // Hardware counters come and go with the machine, and the simulator withholds the misses that
    // it can't model while it still counts instructions.
    const bool withheld = either.source == Source::kSimulated &&
                          finite_metric(new_cell, metrics::kInstructions) != nullptr;
    const bool excused = withheld || either.source == Source::kHardware ||
                         is_absent_without_pauses(new_cell, metric);
    row.kind = row.kind == Kind::kShown || excused ? Kind::kShown : Kind::kPresence;
    if (row.kind == Kind::kPresence) row.verdict = Verdict::kInvalid;
    row.notes.push_back(why_no_value("NEW", new_cell, metric));
  } else if (before->source != after->source || before->unit != after->unit) {
    row.kind = Kind::kShown;
    row.old_value.reset();
    row.notes.push_back(
        fmt::format("OLD's is another figure: {}, in {}", before->source.text(), before->unit));
  } else if (reports::counter_event(*before) != reports::counter_event(*after)) {
    row.kind = Kind::kShown;
    row.old_value.reset();
    row.notes.push_back(fmt::format("OLD counted another event: {}, where NEW counted {}",
                                    reports::counter_event_or(*before, "one that it doesn't name"),
                                    reports::counter_event_or(*after, "one that it doesn't name")));
  } else {
    row.scale = metrics::kSlopes.matches(metric)
                    ? Scale::kDifference
                    : scale_for(row.limit, before->value.value_or(0), after->value.value_or(0));
    note_coverage(*before, row);
    note_coverage(*after, row);
  }
  return row;
}

Rows start_rows(const Policy& policy, const Cell& old_cell, const Cell& new_cell) {
  Strings names;
  for (const Cell* cell : {&new_cell, &old_cell}) {
    for (const Metric& metric : cell->metrics) add_once(names, metric.name);
  }
  Rows rows;
  for (const std::string& name : names) {
    if (auto row = start_row(policy, old_cell, new_cell, name)) rows.push_back(std::move(*row));
  }
  return rows;
}

}  // namespace tare::gate
