#include "harness/measure/summary/overhead.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "harness/counters/events/encoding.h"
#include "reports/model/labels/cells.h"
#include "reports/model/pairing.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

using results::Cell;
using results::Status;

// Sets the value and the interval from the samples, which `cell` and a peer gave round by round.
void estimate_from_samples(Metric& metric, const Cell& cell) {
  results::set_estimate(metric, stats::estimate_median(metric.samples, sampling_of(cell)));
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

Metric overhead_ratio(const Cell& cell, const Cell& baseline) {
  Metric ratio = metrics::kOverheadRatio.of(std::nullopt);
  // A service's load may run for a fixed time.
  ratio.samples = round_by_round(baseline, cell, metrics::kRequestsPerSecond);
  if (ratio.samples.empty() || !reports::is_command(cell)) {
    ratio.samples = round_by_round(cell, baseline, metrics::kWallNs);
  }
  std::erase(ratio.samples, 0.0);
  if (ratio.samples.empty())
    return metrics::kOverheadRatio.missing("it or its baseline gave no wall_ns");
  estimate_from_samples(ratio, cell);
  return ratio;
}

// For each round that both cells ran in: the difference of `own` and `base`, divided by the cell's
// amount of `work` in that round. A simulated count has only one sample, and no round.
std::vector<double> differences_per(const Metric& work, const Cell& cell, const Metric& own,
                                    const Cell& baseline, const Metric& base) {
  std::vector<double> differences;
  if (own.source == Source::kSimulated) {
    return {(own.value.value_or(0) - base.value.value_or(0)) / work.value.value_or(0)};
  }
  for (const auto& [at, base_at] : results::shared_rounds({cell.rounds, own.samples.size()},
                                                          {baseline.rounds, base.samples.size()})) {
    if (work.samples[at] > 0) {
      differences.push_back((own.samples[at] - base.samples[base_at]) / work.samples[at]);
    }
  }
  return differences;
}

bool lacks_a_round(const Metric* metric, const Cell& cell) {
  const Metric* wall = results::find(cell.metrics, metrics::kWallNs);
  return metric != nullptr && metric->source != Source::kSimulated && wall != nullptr &&
         metric->samples.size() < wall->samples.size();
}

// The CPU time that a sink adds to that of the same cell with the sink `off`, for each hit. The
// usual baseline would be wrong here, as it also lacks the tracer.
Metric cost_per_hit(const Metric& hits, const Cell& cell, const Cell& idle) {
  Metric cost = metrics::kNsPerProbeHit.of(std::nullopt);
  const Metric* own = results::find(cell.metrics, metrics::kCpuNs);
  const Metric* base = results::find(idle.metrics, metrics::kCpuNs);
  if (own != nullptr && base != nullptr && own->samples.size() == hits.samples.size() &&
      !lacks_a_round(own, cell) && !lacks_a_round(base, idle)) {
    cost.samples = differences_per(hits, cell, *own, idle, *base);
  }
  if (cost.samples.empty())
    return metrics::kNsPerProbeHit.missing("no probe was hit, or no cpu_ns was given");
  estimate_from_samples(cost, cell);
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

// Fills in `added` with `own` less the baseline's for each unit of `work`. Returns why it can't, or
// nothing.
std::string take_differences(const Cell& cell, const Metric& own, const Cell& baseline,
                             const Metric* work, const char* per, Metric& added) {
  const Metric* base = counterpart_of(own, baseline);
  if (lacks_a_round(base, baseline)) {
    return fmt::format("its baseline's {} was not counted in every repetition", own.name);
  }
  if (base == nullptr) return fmt::format("its baseline has no {} {}", own.source.text(), own.name);
  if (is_partial(own) || is_partial(*base)) {
    return fmt::format(
        "{} missed the part of the run that was on other CPUs, so it can't be subtracted: keep "
        "--cpus to those that count it",
        own.name);
  }
  if (work == nullptr || work->value.value_or(0) <= 0) return fmt::format("no {} was timed", per);
  // A sample's round is known only if every repetition gave one.
  if (own.source != Source::kSimulated && own.samples.size() != work->samples.size()) {
    return fmt::format("{} was not counted in every repetition", own.name);
  }
  added.samples = differences_per(*work, cell, own, baseline, *base);
  if (added.samples.empty()) return fmt::format("no {} was timed", per);
  estimate_from_samples(added, cell);
  added.note = own.note;
  if (own.coverage) added.coverage = std::min(*own.coverage, base->coverage.value_or(1));
  return {};
}

// For instructions and for every counter of misses: the cell's count minus the baseline's, divided
// by the cell's events and by its operations.
void add_counts_over_baseline(Cell& cell, const Cell* baseline,
                              const std::string& why_no_baseline) {
  std::vector<Metric> all_added;
  for (const Metric& own : cell.metrics) {
    if (!is_shown_over_baseline(own)) continue;
    for (const auto& [family, per, work] :
         {std::tuple{metrics::kAddedPerEvent, "event", metrics::kEventsEmitted},
          {metrics::kAddedPerOperation, "operation", metrics::kOperations}}) {
      Metric added{.name = family.key_for(own.name),
                   .unit = own.unit,
                   .better = family.better,
                   .source = own.source};
      if (!own.value || baseline == nullptr) {
        added.reason = own.value ? why_no_baseline : own.reason;
      } else {
        added.reason =
            take_differences(cell, own, *baseline, results::find(cell.metrics, work), per, added);
      }
      if (results::find(cell.metrics, added.name) == nullptr) all_added.push_back(std::move(added));
    }
  }
  cell.metrics.insert(cell.metrics.end(), all_added.begin(), all_added.end());
}

}  // namespace

void add_overheads(const Plan& plan, std::size_t index, const std::vector<Cell>& finished,
                   Cell& cell) {
  const PlannedCell& planned = plan.cells[index];
  const auto [baseline, why_none] = baseline_of(plan, index, finished);
  std::erase_if(cell.metrics,
                [](const Metric& own) { return own.name == metrics::kOverheadRatio; });
  cell.metrics.push_back(baseline != nullptr ? overhead_ratio(cell, *baseline)
                                             : metrics::kOverheadRatio.missing(why_none));
  if (!planned.users_command) add_counts_over_baseline(cell, baseline, why_none);

  const Metric* hits = results::find(cell.metrics, metrics::kProbeHits);
  if (!planned.with_idle_probes || hits == nullptr) return;
  const std::string& idle_name = plan.cells[*planned.with_idle_probes].cell.name;
  const Cell* idle = results::find(finished, idle_name);
  cell.metrics.push_back(idle != nullptr && idle->status == Status::kOk
                             ? cost_per_hit(*hits, cell, *idle)
                             : metrics::kNsPerProbeHit.missing(
                                   idle_name + ", which it is set against, has no figures"));
}

}  // namespace tare::measure
