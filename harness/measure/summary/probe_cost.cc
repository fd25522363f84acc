#include "harness/measure/summary/probe_cost.h"

#include <algorithm>

#include "tare/metric_table.h"

namespace tare::measure {
namespace {

std::vector<double> costs_per_hit(const Measurements& own, const Measurements& idle) {
  std::vector<double> costs;
  for (std::size_t at = 0; at < std::min(own.rounds.size(), idle.rounds.size()); ++at) {
    const double hits = figure_or_zero(own.rounds[at], metrics::kProbeHits);
    const double own_ns = figure_or_zero(own.rounds[at], metrics::kCpuNs);
    const double idle_ns = figure_or_zero(idle.rounds[at], metrics::kCpuNs);
    if (hits > 0 && own_ns > 0 && idle_ns > 0) costs.push_back((own_ns - idle_ns) / hits);
  }
  return costs;
}

}  // namespace

void add_cost_per_hit(const Plan& plan, std::size_t index,
                      const std::vector<Measurements>& measured,
                      const std::vector<results::Cell>& finished, results::Cell& cell) {
  const std::optional<std::size_t> idle_index = plan.cells[index].with_idle_probes;
  if (!idle_index || results::find(cell.metrics, metrics::kProbeHits) == nullptr) return;
  Metric cost = metrics::kNsPerProbeHit.of(std::nullopt);
  const std::string& idle_name = plan.cells[*idle_index].cell.name;
  const results::Cell* idle = results::find(finished, idle_name);
  if (idle == nullptr || idle->status != results::Status::kOk) {
    cost.reason = idle_name + ", which it is set against, has no figures";
  } else if (cost.samples = costs_per_hit(measured[index], measured[*idle_index]);
             cost.samples.empty()) {
    cost.reason = "no probe was hit, or no cpu_ns was given";
  } else {
    take_median(cost);
    if (*cost.value <= 0 || cost.low.value_or(1) <= 0) {
      cost.note = "lost in the noise: it takes more hits or more repetitions";
    }
  }
  cell.metrics.push_back(std::move(cost));
}

}  // namespace tare::measure
