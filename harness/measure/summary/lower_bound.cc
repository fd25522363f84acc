#include "harness/measure/summary/lower_bound.h"

#include <optional>

#include "reports/model/labels/cells.h"
#include "reports/model/pairing.h"
#include "tare/metric_table.h"

namespace tare::measure {
namespace {

// Empty unless each repetition gave one.
std::vector<double> samples_for(const results::Cell& cell, std::string_view name) {
  const Metric* metric = reports::measured(cell, name);
  const Metric* wall = reports::measured(cell, metrics::kWallNs);
  if (metric == nullptr || wall == nullptr || metric->samples.size() != wall->samples.size()) {
    return {};
  }
  return metric->samples;
}

std::vector<double> samples_less(const results::Cell& cell, std::string_view total,
                                 std::string_view part) {
  std::vector<double> rest = samples_for(cell, total);
  const std::vector<double> parts = samples_for(cell, part);
  for (std::size_t at = 0; at < parts.size() && at < rest.size(); ++at) rest[at] -= parts[at];
  return rest;
}

std::vector<double> distilled_wall(const results::Cell& cell) {
  return samples_less(cell, metrics::kWallNs, metrics::kPauseTotalNs);
}

std::vector<double> distilled_cpu(const results::Cell& cell) {
  const std::vector<double> mutator = samples_for(cell, metrics::kGcMutatorNs);
  return mutator.empty() ? samples_less(cell, metrics::kCpuNs, metrics::kGcPauseCpuNs) : mutator;
}

// The cell without its series. A service's load may run for a fixed time, so its times are divided
// by its requests.
results::Cell for_equal_work(const results::Cell& cell) {
  results::Cell copy{.workload = cell.workload,
                     .family = cell.family,
                     .tracer = cell.tracer,
                     .collector = cell.collector,
                     .probes = cell.probes,
                     .params = cell.params,
                     .status = cell.status,
                     .metrics = cell.metrics,
                     .rounds = cell.rounds,
                     .is_sequential = cell.is_sequential};
  if (reports::measured(cell, metrics::kCpuNsPerRequest) == nullptr) return copy;
  const std::vector<double> requests = samples_for(cell, metrics::kOperations);
  for (Metric& metric : copy.metrics) {
    if (metric.unit != "ns" || metric.samples.size() != requests.size()) continue;
    for (std::size_t at = 0; at < requests.size(); ++at) metric.samples[at] /= requests[at];
  }
  return copy;
}

struct Bound {
  const MetricInfo& ratio;
  const MetricInfo& cost;
  std::vector<double> (*distil)(const results::Cell&);
};

// A cell whose only metric is the least distilled cost, under the name of the whole cost.
std::optional<results::Cell> cheapest_of(const reports::Cells& cells, const Bound& bound) {
  std::optional<results::Cell> cheapest;
  for (const results::Cell* cell : cells) {
    Metric rest{.name = bound.cost, .samples = bound.distil(*cell)};
    if (rest.samples.empty()) continue;
    rest.value = stats::median(rest.samples);
    if (rest.value <= 0.0 || (cheapest && cheapest->metrics.front().value <= rest.value)) continue;
    cheapest = {.metrics = {rest}, .rounds = cell->rounds, .is_sequential = cell->is_sequential};
  }
  return cheapest;
}

}  // namespace

void add_lower_bounds(std::vector<results::Cell>& group) {
  reports::Cells collected;
  std::vector<results::Cell> alike;
  alike.reserve(group.size());
  for (const results::Cell& cell : group) alike.push_back(for_equal_work(cell));
  for (const results::Cell& cell : alike) {
    // A search's last process ran in no round, and was picked for having finished in time.
    const std::string heap = reports::setting(cell, "heap");
    const bool collects = !heap.empty() || !reports::setting(cell, "headroom").empty();
    if (cell.status == results::Status::kOk && collects && !reports::is_search(cell)) {
      collected.push_back(&cell);
    }
  }
  // A group of commands also holds different commands, and different values of their parameters.
  reports::Dimensions work{"tracer", "probes"};
  if (!collected.empty() && reports::is_command(*collected.front())) {
    work = reports::without(reports::varying(collected), {"collector", "heap", "headroom"});
  }
  for (const reports::Cells& cells : reports::group_by(collected, work)) {
    if (reports::group_by(cells, {"collector", "heap", "headroom"}).size() < 2) continue;
    for (const Bound& bound :
         {Bound{metrics::kLowerBoundWallRatio, metrics::kWallNs, distilled_wall},
          Bound{metrics::kLowerBoundCpuRatio, metrics::kCpuNs, distilled_cpu}}) {
      const std::optional<results::Cell> cheapest = cheapest_of(cells, bound);
      if (!cheapest) continue;
      for (const results::Cell* cell : cells) {
        Metric ratio = bound.ratio.of(std::nullopt);
        ratio.samples = round_by_round(*cell, *cheapest, bound.cost);
        if (ratio.samples.empty()) {
          ratio.reason = "it ran in no round with the cheapest cell";
        } else {
          results::set_estimate(ratio, stats::estimate_median(ratio.samples, sampling_of(*cell)));
        }
        group[static_cast<std::size_t>(cell - alike.data())].metrics.push_back(std::move(ratio));
      }
    }
  }
}

}  // namespace tare::measure
