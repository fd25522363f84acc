#include "harness/gate/sampling/ledger.h"

#include <algorithm>
#include <limits>

#include "tare/metric_table.h"

namespace tare::gate {

double paired_ratio(double old_value, double new_value) {
  if (old_value > 0 && new_value > 0) return new_value / old_value;
  if (old_value == new_value) return 1;
  return new_value > old_value ? std::numeric_limits<double>::infinity() : 0;
}

void Column::add(std::size_t pair, const BothSides<std::optional<double>>& figures) {
  for (const Side side : kSides) {
    const std::optional<double> figure = figures[side];
    by_pair[side].resize(pair);
    by_pair[side].push_back(figure);
    if (figure) values[side].add(*figure);
  }
  const auto [old_figure, new_figure] = figures;
  if (!old_figure || !new_figure) return;
  ratios.add(paired_ratio(*old_figure, *new_figure));
  differences.add(*new_figure - *old_figure);
}

bool Column::repeats(Side side) const {
  return values[side].count() >= 2 && values[side].least() == values[side].greatest();
}

void Ledger::add(const std::vector<std::size_t>& trials, std::size_t number, const Pair& pair) {
  const auto figure = [&](Side side, const std::string& name) {
    const Metric* metric = results::find(pair[side].metrics, name);
    return metric != nullptr ? metric->value : std::nullopt;
  };
  for (const Side side : kSides) {
    for (const Metric& metric : pair[side].metrics) {
      Column& column = column_for(metric, trials);
      if (column.by_pair[side].size() <= number) {
        column.add(number, {figure(kOld, metric.name), figure(kNew, metric.name)});
      }
      show_median(side, metric);
    }
  }
}

Column& Ledger::column_for(const Metric& metric, const std::vector<std::size_t>& trials) {
  const auto found = std::ranges::find(columns_, metric.name, &Column::name);
  if (found != columns_.end()) return *found;
  return columns_.emplace_back(Column{.name = metric.name, .trials = trials});
}

void Ledger::show_median(Side side, const Metric& metric) {
  std::vector<Metric>& all = medians_[side].metrics;
  auto shown = std::ranges::find(all, metric.name, &Metric::name);
  if (shown == all.end()) shown = all.insert(shown, metric);
  if (!metric.value) return;
  *shown = metric;
  const stats::MedianSequence& values = column(metric.name)->values[side];
  shown->value = metrics::counts_failures(metric.name) ? values.greatest() : values.median();
}

}  // namespace tare::gate
