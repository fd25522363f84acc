#include "harness/measure/summary/overhead.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "harness/counters/events/encoding.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

using results::Cell;
using results::Status;

double figure_or_zero(const launch::Repetition& round, std::string_view name) {
  const Metric* metric = results::find(round.metrics, name);
  return metric != nullptr ? metric->value.value_or(0) : 0;
}

// The finished baseline of a cell, or else why there is none.
std::pair<const Cell*, std::string> baseline_of(const Plan& plan, std::size_t index,
                                                const std::vector<Cell>& finished) {
  const std::optional<std::size_t> base_index = plan.cells[index].baseline;
  if (!base_index) {
    return {nullptr, "no subject runs this workload and collector with the null tracer"};
  }
  const Cell* baseline = results::find(finished, plan.cells[*base_index].cell.name);
  if (baseline == nullptr) return {nullptr, "the run was stopped before its baseline had finished"};
  if (baseline->status == Status::kOk) return {baseline, ""};
  return {nullptr, fmt::format("its baseline, {}, has status {}", baseline->name,
                               to_string(baseline->status))};
}

Metric overhead_ratio(const Measurements& own, const Measurements& base) {
  Metric ratio = metrics::kOverheadRatio.of(std::nullopt);
  for (std::size_t at = 0; at < std::min(own.rounds.size(), base.rounds.size()); ++at) {
    const double sample = figure_or_zero(own.rounds[at], metrics::kWallNs) /
                          figure_or_zero(base.rounds[at], metrics::kWallNs);
    if (std::isfinite(sample) && sample > 0) ratio.samples.push_back(sample);
  }
  if (ratio.samples.empty())
    return metrics::kOverheadRatio.missing("it or its baseline gave no wall_ns");
  take_median(ratio);
  return ratio;
}

// The CPU time that a sink adds to that of the same cell with the sink `off`, for each hit. The
// usual baseline would be wrong here, as it also lacks the tracer.
Metric cost_per_hit(const Measurements& own, const Measurements& idle) {
  Metric cost = metrics::kNsPerProbeHit.of(std::nullopt);
  for (std::size_t at = 0; at < std::min(own.rounds.size(), idle.rounds.size()); ++at) {
    const double hits = figure_or_zero(own.rounds[at], metrics::kProbeHits);
    const double own_ns = figure_or_zero(own.rounds[at], metrics::kCpuNs);
    const double idle_ns = figure_or_zero(idle.rounds[at], metrics::kCpuNs);
    if (hits > 0 && own_ns > 0 && idle_ns > 0) cost.samples.push_back((own_ns - idle_ns) / hits);
  }
  if (cost.samples.empty())
    return metrics::kNsPerProbeHit.missing("no probe was hit, or no cpu_ns was given");
  take_median(cost);
  if (*cost.value <= 0 || cost.low.value_or(1) <= 0) {
    cost.note = "lost in the noise: it takes more hits or more repetitions";
  }
  return cost;
}

bool is_shown_over_baseline(const Metric& metric) {
  const std::string& name = metric.name;
  for (const MetricInfo& part :
       {metrics::kMutatorCounts, metrics::kCollectorCounts, metrics::kTracerCounts}) {
    if (part.matches(name)) return false;
  }
  return name == metrics::kInstructions ||
         name == metrics::kHardwareCounts.key_for(metrics::kInstructions) ||
         ((metric.coverage || metric.source == Source::kHardware ||
           metric.source == Source::kSimulated) &&
          (name.find("miss") != std::string::npos || name.find("MISS") != std::string::npos));
}

// If only one of two cells was simulated, their hardware counts have different names.
const Metric* counterpart_of(const Metric& own, const Cell& baseline) {
  const MetricInfo& beside = metrics::kHardwareCounts;
  const std::string plain(beside.matches(own.name) ? beside.stem_of(own.name) : own.name);
  for (const std::string& name : {plain, beside.key_for(plain)}) {
    const Metric* found = results::find(baseline.metrics, name);
    if (found != nullptr && found->value && found->source == own.source) return found;
  }
  return nullptr;
}

// Whether only some of the CPUs had the counter. The count then covers whatever part of the work
// the scheduler happened to put on those CPUs.
bool is_partial(const Metric& metric) {
  return metric.coverage.value_or(1) < 1 &&
         metric.note.find(counters::kNeverScaled) != std::string::npos;
}

// Fills in `added` with `own` less `base` for each unit of `work`. Returns why it can't, or
// nothing.
std::string take_differences(const Metric& own, const Metric* base, const Metric* work,
                             const char* per, Metric& added) {
  if (base == nullptr) return fmt::format("its baseline has no {} {}", own.source.text(), own.name);
  if (is_partial(own) || is_partial(*base)) {
    return fmt::format(
        "{} missed the part of the run that was on other CPUs, so it can't be subtracted: keep "
        "--cpus to those that count it",
        own.name);
  }
  if (work == nullptr || work->value.value_or(0) <= 0) return fmt::format("no {} was timed", per);
  // Samples are paired by their index, which equals the round only if every round gave a sample.
  if (own.source != Source::kSimulated && own.samples.size() != work->samples.size()) {
    return fmt::format("{} was not counted in every repetition", own.name);
  }
  for (std::size_t at = 0; at < std::min(own.samples.size(), base->samples.size()); ++at) {
    const double amount = own.source == Source::kSimulated ? *work->value : work->samples[at];
    if (amount > 0) added.samples.push_back((own.samples[at] - base->samples[at]) / amount);
  }
  if (added.samples.empty()) return fmt::format("no {} was timed", per);
  take_median(added);
  added.note = own.note;
  if (own.coverage) added.coverage = std::min(*own.coverage, base->coverage.value_or(1));
  return {};
}

bool lacks_a_round(const Metric* metric, const Cell& cell) {
  const Metric* wall = results::find(cell.metrics, metrics::kWallNs);
  return metric != nullptr && metric->source != Source::kSimulated && wall != nullptr &&
         metric->samples.size() < wall->samples.size();
}

// For instructions and for every counter of misses: the cell's count minus the baseline's, divided
// by the cell's events and by its operations.
void add_counts_over_baseline(Cell& cell, const Cell* baseline,
                              const std::string& why_no_baseline) {
  std::vector<Metric> all_added;
  for (const Metric& own : cell.metrics) {
    if (!is_shown_over_baseline(own)) continue;
    const Metric* base = baseline != nullptr ? counterpart_of(own, *baseline) : nullptr;
    for (const auto& [family, per, work] :
         {std::tuple{metrics::kAddedPerEvent, "event", metrics::kEventsEmitted},
          {metrics::kAddedPerOperation, "operation", metrics::kOperations}}) {
      Metric added{.name = family.key_for(own.name),
                   .unit = own.unit,
                   .better = family.better,
                   .source = own.source};
      if (!own.value || baseline == nullptr) {
        added.reason = own.value ? why_no_baseline : own.reason;
      } else if (lacks_a_round(base, *baseline)) {
        added.reason =
            fmt::format("its baseline's {} was not counted in every repetition", own.name);
      } else {
        added.reason = take_differences(own, base, results::find(cell.metrics, work), per, added);
      }
      if (results::find(cell.metrics, added.name) == nullptr) all_added.push_back(std::move(added));
    }
  }
  cell.metrics.insert(cell.metrics.end(), all_added.begin(), all_added.end());
}

}  // namespace

void add_overheads(const Plan& plan, std::size_t index, const std::vector<Measurements>& measured,
                   const std::vector<Cell>& finished, Cell& cell) {
  const PlannedCell& planned = plan.cells[index];
  const auto [baseline, why_none] = baseline_of(plan, index, finished);
  std::erase_if(cell.metrics,
                [](const Metric& own) { return own.name == metrics::kOverheadRatio; });
  cell.metrics.push_back(baseline != nullptr
                             ? overhead_ratio(measured[index], measured[*planned.baseline])
                             : metrics::kOverheadRatio.missing(why_none));
  add_counts_over_baseline(cell, baseline, why_none);

  if (!planned.with_idle_probes || results::find(cell.metrics, metrics::kProbeHits) == nullptr)
    return;
  const std::string& idle_name = plan.cells[*planned.with_idle_probes].cell.name;
  const Cell* idle = results::find(finished, idle_name);
  cell.metrics.push_back(idle != nullptr && idle->status == Status::kOk
                             ? cost_per_hit(measured[index], measured[*planned.with_idle_probes])
                             : metrics::kNsPerProbeHit.missing(
                                   idle_name + ", which it is set against, has no figures"));
}

}  // namespace tare::measure
