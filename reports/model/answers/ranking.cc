#include "reports/model/answers/ranking.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "reports/model/pairing.h"

namespace tare::reports {
namespace {

constexpr double kMostLossRanked = 0.01;

const Cell* cell_in(const Comparison& comparison, const RankedPlugin& plugin,
                    std::string_view metric) {
  for (const Cell* cell : plugin.cells) {
    if (std::ranges::count(comparison.cells, cell) != 0 && measured(*cell, metric) != nullptr) {
      return cell;
    }
  }
  return nullptr;
}

// `parts` has a metric for each comparison of `basis`. The mean's interval is as wide as if all the
// errors went the same way.
Metric mean_of(const Ranking& ranking, const std::vector<std::size_t>& basis,
               const std::vector<Metric>& parts) {
  Metric mean = parts.front();
  if (parts.size() == 1) return mean;
  const auto workload_of = [&](std::size_t at) {
    return ranking.comparisons[basis[at]].cells.front()->workload;
  };
  std::map<std::string, double> settings;
  for (std::size_t at = 0; at < parts.size(); ++at) ++settings[workload_of(at)];
  for (const auto end : {&Metric::value, &Metric::low, &Metric::high}) {
    const auto has_it = [&](const Metric& part) { return (part.*end).has_value(); };
    double sum = 0;
    for (std::size_t at = 0; at < parts.size(); ++at) {
      const double own = (parts[at].*end).value_or(parts[at].value.value_or(0));
      sum += std::log(std::max(0.0, own)) / settings[workload_of(at)];
    }
    mean.*end = std::exp(sum / static_cast<double>(settings.size()));
    if (!std::ranges::all_of(parts, has_it)) mean.*end = std::nullopt;
  }
  for (const Metric& part : parts) {
    if (is_second_hand(part.source)) mean.source = part.source;
    mean.confidence = std::min(mean.confidence, part.confidence);
  }
  return mean;
}

// Means over different settings can't be compared. So this takes the largest set of plug-ins that
// finished any one comparison, and averages over the comparisons that all of them finished.
std::vector<const RankedPlugin*> most_finishers(const Ranking& ranking, std::string_view metric) {
  std::vector<const RankedPlugin*> most;
  for (const Comparison& comparison : ranking.comparisons) {
    std::vector<const RankedPlugin*> finishers;
    for (const RankedPlugin& plugin : ranking.plugins) {
      if (cell_in(comparison, plugin, metric) != nullptr) finishers.push_back(&plugin);
    }
    if (finishers.size() > most.size()) most = finishers;
  }
  return most;
}

std::optional<Metric> greatest_of(const RankedPlugin& plugin, std::string_view metric) {
  const Cells cells = with_metric(plugin.cells, metric);
  if (cells.empty()) return std::nullopt;
  const Cell* cell = std::ranges::max(cells, {}, [&](auto* one) { return value_of(*one, metric); });
  return *measured(*cell, metric);
}

void add_criterion(Ranking& ranking, const MetricInfo& metric) {
  const std::vector<const RankedPlugin*> scored = most_finishers(ranking, metric);
  if (scored.empty()) return;
  Criterion& criterion = ranking.criteria.emplace_back(Criterion{metric});
  const std::size_t index = ranking.criteria.size() - 1;
  for (std::size_t at = 0; at < ranking.comparisons.size(); ++at) {
    const auto finished = [&](auto* plugin) {
      return ranking.result(*plugin, at, index) != nullptr;
    };
    if (std::ranges::all_of(scored, finished)) criterion.basis.push_back(at);
  }
  criterion.column = column_of(*ranking.result(*scored.front(), criterion.basis.front(), index));
  for (RankedPlugin& plugin : ranking.plugins) {
    std::optional<Metric>& score = plugin.scores.emplace_back();
    if (index > 0 && metrics::has(metric, &MetricInfo::is_maximum)) {
      score = greatest_of(plugin, metric);
    } else if (std::ranges::count(scored, &plugin) != 0) {
      std::vector<Metric> parts;
      parts.reserve(criterion.basis.size());
      for (const std::size_t at : criterion.basis)
        parts.push_back(*ranking.result(plugin, at, index));
      score = mean_of(ranking, criterion.basis, parts);
    }
  }
}

// The answer of `one` over that of `other`. Where they ran in the same rounds, it is paired, which
// tells them apart even if their own intervals overlap.
Metric ratio_in(const Ranking& ranking, std::size_t comparison, const RankedPlugin& one,
                const RankedPlugin& other) {
  const MetricInfo& metric = ranking.criteria.front().metric;
  const Cell& first = *cell_in(ranking.comparisons[comparison], one, metric);
  const Cell& second = *cell_in(ranking.comparisons[comparison], other, metric);
  const std::string_view paired_on =
      metric == metrics::kOverheadRatio.key ? metrics::kWallNs.key : metric.key;
  Metric ratio;
  if (const auto paired = results::paired_ratio(first, second, paired_on);
      paired && paired->low && !results::is_tail(metric)) {
    results::set_estimate(ratio, *paired);
    return ratio;
  }
  const Metric& own = *measured(first, metric);
  const Metric& others = *measured(second, metric);
  const double value = own.value.value_or(0);
  const double others_value = others.value.value_or(0);
  ratio.value = value / others_value;
  ratio.low = own.low.value_or(value) / others.high.value_or(others_value);
  ratio.high = own.high.value_or(value) / others.low.value_or(others_value);
  return ratio;
}

bool is_clearly_better(const Ranking& ranking, const std::vector<std::size_t>& comparisons,
                       const RankedPlugin& one, const RankedPlugin& other) {
  std::vector<Metric> ratios;
  ratios.reserve(comparisons.size());
  for (const std::size_t at : comparisons) ratios.push_back(ratio_in(ranking, at, one, other));
  const Metric mean = mean_of(ranking, comparisons, ratios);
  return ranking.criteria.front().metric.better == Better::kHigher ? mean.low > 1.0
                                                                   : mean.high.value_or(1) < 1;
}

// So that less is always better.
double badness(const Ranking& ranking, const Metric& answer) {
  const bool more_is_better = ranking.criteria.front().metric.better == Better::kHigher;
  return (more_is_better ? -1 : 1) * answer.value.value_or(0);
}

void put_in_order(Ranking& ranking) {
  std::vector<RankedPlugin>& plugins = ranking.plugins;
  const auto is_ranked = [&](const RankedPlugin& plugin) {
    return plugin.scores.front() && plugin.cells.front()->nonconforming.empty() &&
           plugin.lost.value_or(0) <= kMostLossRanked;
  };
  std::ranges::sort(plugins, {}, [&](const RankedPlugin& plugin) {
    const std::optional<Metric>& own = plugin.scores.front();
    return std::tuple(!is_ranked(plugin), !own, own ? badness(ranking, *own) : 0, plugin.name);
  });
  for (auto plugin = plugins.begin(); plugin != plugins.end() && is_ranked(*plugin); ++plugin) {
    plugin->rank =
        1 + std::count_if(plugins.begin(), plugin, [&](const RankedPlugin& better) {
          return is_clearly_better(ranking, ranking.criteria.front().basis, better, *plugin);
        });
  }
}

void find_worst_cases(Ranking& ranking) {
  for (RankedPlugin& plugin : ranking.plugins) {
    double worst = -HUGE_VAL;
    for (std::size_t at = 0; at < ranking.comparisons.size(); ++at) {
      const Metric* answer = ranking.result(plugin, at);
      if (answer == nullptr || badness(ranking, *answer) <= worst) continue;
      worst = badness(ranking, *answer);
      plugin.worst = at;
    }
  }
}

void find_reversals(Ranking& ranking) {
  for (auto later = ranking.plugins.begin(); later != ranking.plugins.end() && later->rank;
       ++later) {
    for (auto earlier = ranking.plugins.begin(); earlier != later; ++earlier) {
      Reversal reversal{later->name, earlier->name};
      for (std::size_t at = 0; at < ranking.comparisons.size(); ++at) {
        if (ranking.result(*later, at) != nullptr && ranking.result(*earlier, at) != nullptr &&
            is_clearly_better(ranking, {at}, *later, *earlier)) {
          reversal.headings.push_back(ranking.comparisons[at].heading);
        }
      }
      if (!reversal.headings.empty()) ranking.reversals.push_back(std::move(reversal));
    }
  }
}

void add_plugins(Ranking& ranking, const Comparison& comparison) {
  for (const Cell* cell : comparison.cells) {
    const std::string name = comparison.cell_label(*cell);
    auto plugin = std::ranges::find(ranking.plugins, name, &RankedPlugin::name);
    if (plugin == ranking.plugins.end()) plugin = ranking.plugins.insert(plugin, {name});
    plugin->cells.push_back(cell);
    if (ranking.question->kind != "collector") {
      plugin->lost = std::max(plugin->lost, lost_share(*cell));
    }
  }
}

void add_ranking(const ReportQuestion& question, std::vector<Comparison> comparisons,
                 std::vector<Ranking>& all) {
  std::erase_if(comparisons, [&](const Comparison& comparison) {
    return std::ranges::all_of(question.measures, [&](const Measure& measure) {
      return with_metric(comparison.cells, measure.metric).empty();
    });
  });
  if (comparisons.empty()) return;
  if (question.kind != "command") shorten_headings(comparisons);
  // A variant has one name, even where only some of the comparisons have its siblings.
  Dimensions dimensions;
  for (const Comparison& comparison : comparisons) {
    for (const std::string& dimension : comparison.label_dimensions)
      add_once(dimensions, dimension);
  }
  for (Comparison& comparison : comparisons) comparison.label_dimensions = dimensions;
  Ranking& ranking = all.emplace_back(Ranking{&question, {}, std::move(comparisons)});
  for (const Comparison& comparison : ranking.comparisons) add_plugins(ranking, comparison);
  const Measure answer = std::ranges::max(question.measures, {}, [&](const Measure& measure) {
    return most_finishers(ranking, measure.metric).size();
  });
  ranking.words = answer.words;
  add_criterion(ranking, answer.metric);
  for (const MetricInfo& metric : question.given_up) {
    if (metric.key != answer.metric.key) add_criterion(ranking, metric);
  }
  put_in_order(ranking);
  find_worst_cases(ranking);
  find_reversals(ranking);
}

}  // namespace

const Metric* Ranking::result(const RankedPlugin& plugin, std::size_t comparison,
                              std::size_t criterion) const {
  const MetricInfo& metric = criteria[criterion].metric;
  const Cell* cell = cell_in(comparisons[comparison], plugin, metric);
  return cell != nullptr ? measured(*cell, metric) : nullptr;
}

std::vector<Ranking> rankings(const Cells& cells) {
  std::vector<Ranking> all;
  for (const ReportQuestion& question : report_questions()) {
    Strings families;
    std::vector<std::vector<Comparison>> by_family;
    for (Comparison& comparison : question.comparisons_in(cells)) {
      const bool is_by_family = question.kind == "collector";
      const std::size_t index =
          add_once(families, is_by_family ? comparison.cells.front()->family : "");
      by_family.resize(families.size());
      by_family[index].push_back(std::move(comparison));
    }
    for (std::vector<Comparison>& family : by_family) add_ranking(question, std::move(family), all);
  }
  Strings covered;
  for (const Ranking& ranking : all) {
    for (const Comparison& one : ranking.comparisons) {
      for (const Cell* cell : one.cells) add_once(covered, cell->workload);
    }
  }
  const Cells rest =
      filter(cells, [&](const Cell& cell) { return !contains(covered, cell.workload); });
  for (const Cells& workload : group_by(rest, {"workload"})) {
    add_ranking(time_question(), time_question().comparisons_in(workload), all);
  }
  return all;
}

}  // namespace tare::reports
