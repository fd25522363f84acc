#include "harness/gate/sampling/slopes.h"

#include <algorithm>
#include <cmath>

#include "runtime/base/strings.h"
#include "runtime/base/units.h"
#include "tare/metric_table.h"

namespace tare::gate {

std::string work_apart_from_live(const results::Cell& cell) {
  Strings parts = split(cell.name, '/');
  std::erase_if(parts, [](const std::string& part) {
    return part.starts_with("live=") || part.find('=') == std::string::npos;
  });
  return cell.workload + "/" + join(parts, "/");
}

std::vector<HeapSweep> sweeps_of(const std::vector<results::Cell>& cells) {
  std::vector<HeapSweep> sweeps;
  Strings keys;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const results::Cell& cell = cells[index];
    const auto* live = results::find(cell.params, "live");
    const auto bytes = static_cast<double>(live ? parse_bytes(live->value).value_or(0) : 0);
    const std::size_t start = cell.name.find("/live=");
    if (bytes == 0 || start == std::string::npos) continue;

    const std::string key =
        join({cell.tracer, cell.collector, cell.probes, cell.input, work_apart_from_live(cell)});
    const auto at = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
    if (at == keys.size()) {
      keys.push_back(key);
      sweeps.push_back({cell.name, {index}, {bytes}});
    } else if (HeapSweep& sweep = sweeps[at]; std::ranges::count(sweep.live_bytes, bytes) == 0) {
      const std::size_t end = sweep.name.find('/', sweep.name.find("/live=") + 1);
      sweep.name.insert(std::min(end, sweep.name.size()), "," + live->value);
      sweep.members.push_back(index);
      sweep.live_bytes.push_back(bytes);
    }
  }
  std::erase_if(sweeps, [](const HeapSweep& sweep) { return sweep.members.size() < 2; });
  return sweeps;
}

Metric slope_metric(const HeapSweep& sweep, const MetricInfo& percentile, std::vector<double> tails,
                    double floor, const OpenEnum<Source>& source) {
  for (double& tail : tails) tail = std::max(tail, floor);
  const std::vector<double>& live_bytes = sweep.live_bytes;
  double mean = 0;
  for (const double bytes : live_bytes) {
    mean += std::log(bytes) / static_cast<double>(live_bytes.size());
  }
  double covariance = 0;
  double variance = 0;
  for (std::size_t at = 0; at < tails.size(); ++at) {
    const double offset = std::log(live_bytes[at]) - mean;
    covariance += offset * std::log(tails[at] / tails[0]);
    variance += offset * offset;
  }
  Metric slope = metrics::kSlopes.of(covariance / variance);
  slope.name = metrics::kSlopes.key_for(percentile);
  slope.source = source;
  return slope;
}

}  // namespace tare::gate
