#include "reports/page/ranking.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "reports/formats/text.h"
#include "reports/model/labels/comparisons.h"
#include "tare/metric_table.h"

namespace tare::reports {
namespace {

constexpr double kMostLossRanked = 0.01;

Score mean_of(const std::vector<const Metric*>& metrics) {
  const auto geometric_mean = [&](std::optional<double> Metric::* part) -> std::optional<double> {
    if (metrics.size() == 1) return metrics.front()->*part;
    double sum = 0;
    for (const Metric* metric : metrics) {
      if (!(metric->*part)) return std::nullopt;
      sum += std::log(std::max(0.0, *(metric->*part)));
    }
    return std::exp(sum / static_cast<double>(metrics.size()));
  };
  Metric mean{.value = geometric_mean(&Metric::value),
              .source = OpenEnum<Source>(""),
              .low = geometric_mean(&Metric::low),
              .high = geometric_mean(&Metric::high)};
  for (const Metric* metric : metrics) {
    if (metric->source == Source::kReported) mean.source = metric->source;
  }
  return {mean};
}

const Metric* result_in(const Comparison& comparison, const std::string& name,
                        std::string_view metric) {
  for (const Cell* cell : with_metric(comparison.cells, metric)) {
    const bool idle_baseline = metric == metrics::kOverheadRatio && cell->has(Trait::kMicroscope);
    if (!idle_baseline && comparison.cell_label(*cell) == name) return measured(*cell, metric);
  }
  return nullptr;
}

// Means over different settings can't be compared. So this takes the largest set of plug-ins that
// finished any one comparison, and averages over the comparisons that all of them finished.
void score(Ranking& ranking, Criterion criterion, const std::vector<Comparison>& all) {
  const auto finished = [&](const Comparison& comparison, const std::string& name) {
    return result_in(comparison, name, criterion.metric) != nullptr;
  };
  Strings scored;
  for (const Comparison& comparison : all) {
    Strings finishers;
    for (const RankedPlugin& plugin : ranking.plugins) {
      if (finished(comparison, plugin.name)) finishers.push_back(plugin.name);
    }
    if (finishers.size() > scored.size()) scored = finishers;
  }
  if (scored.empty()) return;
  std::vector<Comparison> shared = all;
  std::erase_if(shared, [&](const Comparison& comparison) {
    return !std::all_of(scored.begin(), scored.end(),
                        [&](auto& name) { return finished(comparison, name); });
  });
  for (const Comparison& comparison : shared) {
    add_once(criterion.basis, comparison.heading);
    add_once(criterion.workloads, comparison.cells.front()->workload);
  }
  for (RankedPlugin& plugin : ranking.plugins) {
    std::vector<const Metric*> metrics;
    metrics.reserve(shared.size());
    for (const Comparison& comparison : shared) {
      metrics.push_back(result_in(comparison, plugin.name, criterion.metric));
    }
    plugin.scores.push_back(contains(scored, plugin.name) ? std::optional(mean_of(metrics))
                                                          : std::nullopt);
  }
  ranking.criteria.push_back(std::move(criterion));
}

void add_plugins(Ranking& ranking, const Comparison& comparison) {
  for (const Cell* cell : comparison.cells) {
    const std::string name = comparison.cell_label(*cell);
    auto plugin = std::find_if(ranking.plugins.begin(), ranking.plugins.end(),
                               [&](const RankedPlugin& other) { return other.name == name; });
    if (plugin == ranking.plugins.end()) plugin = ranking.plugins.insert(plugin, {name});
    plugin->cells.push_back(cell);
    if (ranking.kind != "collector") plugin->lost = std::max(plugin->lost, lost_share(*cell));
  }
}

void put_in_order(Ranking& ranking) {
  std::vector<RankedPlugin>& plugins = ranking.plugins;
  const auto scored_count = [&](std::size_t criterion) {
    return std::count_if(plugins.begin(), plugins.end(), [&](const RankedPlugin& plugin) {
      return plugin.scores[criterion].has_value();
    });
  };
  std::optional<std::size_t> cost;
  for (std::size_t i = 0; i < ranking.criteria.size(); ++i) {
    if (ranking.criteria[i].is_cost && (!cost || scored_count(i) > scored_count(*cost))) cost = i;
  }
  ranking.ranked_by = cost.value_or(ranking.criteria.size() - 1);
  const std::size_t by = ranking.ranked_by;
  const auto is_ranked = [&](const RankedPlugin& plugin) {
    return plugin.scores[by] && plugin.cells.front()->nonconforming.empty() &&
           plugin.lost.value_or(0) <= kMostLossRanked;
  };
  const auto key = [&](const RankedPlugin& plugin) {
    const std::optional<Score>& own = plugin.scores[by];
    const double sign = ranking.criteria[by].more_is_better() ? -1 : 1;
    return std::tuple(!is_ranked(plugin), !own, own ? sign * own->value() : 0, plugin.name);
  };
  std::sort(plugins.begin(), plugins.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
  for (auto plugin = plugins.begin(); plugin != plugins.end() && is_ranked(*plugin); ++plugin) {
    plugin->rank = 1 + std::count_if(plugins.begin(), plugin, [&](const RankedPlugin& better) {
                     return !better.scores[by]->overlaps(*plugin->scores[by]);
                   });
  }
}

Ranking rank(const std::string& kind, const std::vector<Comparison>& all,
             const std::vector<Criterion>& criteria) {
  Ranking ranking{kind};
  for (const Comparison& comparison : all) add_plugins(ranking, comparison);
  for (const Criterion& criterion : criteria) score(ranking, criterion, all);
  if (!ranking.criteria.empty()) put_in_order(ranking);
  return ranking;
}

}  // namespace

bool Score::overlaps(const Score& other) const {
  return mean.low.value_or(value()) <= other.mean.high.value_or(other.value()) &&
         other.mean.low.value_or(other.value()) <= mean.high.value_or(value());
}

std::vector<Ranking> rankings(const Cells& cells) {
  const Cells timed = without_brief_runs(cells);
  const Cells traced = filter(timed, [](const Cell& cell) {
    return cell.tracer != kBaselineTracer && cell.probes == kNoProbes;
  });
  const Cells probed = filter(timed, [](const Cell& cell) { return cell.probes != kNoProbes; });
  std::vector<Comparison> of_collectors;
  for (const Cells& traced_alike : group_by(timed, {"tracer", "probes"})) {
    for (Comparison& comparison : comparisons(traced_alike, "collector")) {
      if (group_by(comparison.cells, {"collector"}).size() > 1)
        of_collectors.push_back(std::move(comparison));
    }
  }
  std::vector<Ranking> all{
      rank("tracer", comparisons(traced),
           {{metrics::kOverheadRatio, "the time relative to an untraced run"},
            {metrics::kNsPerEvent, "the cost of an event"},
            {metrics::kBytesPerEvent, "", /*is_cost=*/false},
            {metrics::kRetentionEvents, "the number of events kept without a gap",
             /*is_cost=*/false}}),
      rank("collector", of_collectors,
           {{metrics::kStallP99Ns, "the p99 stall that the program sees"},
            {metrics::kPauseP99Ns, "the p99 pause"},
            {metrics::kStallMaxNs},
            {metrics::kWallNs},
            {metrics::kCpuNs, "the CPU time"},
            {metrics::kPeakRssBytes, "the peak memory"}}),
      rank("probes", comparisons(probed),
           {{metrics::kOverheadRatio, "the time relative to a run without probes"},
            {metrics::kNsPerProbeHit}})};
  std::erase_if(all, [](const Ranking& ranking) { return ranking.criteria.empty(); });
  return all;
}

}  // namespace tare::reports
