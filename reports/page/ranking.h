// Ranks the plug-ins of each kind by cost, and shows their other metrics beside that.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/conformance_summary.h"
#include "reports/plots/palette.h"
#include "tare/metric_table.h"

namespace tare::reports {

// The geometric means of a metric's values, and of its intervals' ends, over some comparisons.
struct Score {
  Metric mean;  // Its source is "reported" if any of them is.

  double value() const { return *mean.value; }
  bool overlaps(const Score& other) const;
};

struct Criterion {
  MetricInfo metric;
  std::string_view subject;  // How a finding names it. If empty, it gets no finding.
  bool is_cost = true;
  // The headings of the comparisons that its scores average. Every plug-in with a score finished
  // them all.
  Strings basis;
  Strings workloads;  // The workloads of those comparisons.

  std::string_view unit() const {
    return metric.column.unit.empty() ? metric.unit : metric.column.unit;
  }
  bool more_is_better() const { return metric.better == Better::kHigher; }
};

struct RankedPlugin {
  std::string name;
  Cells cells;
  std::vector<std::optional<Score>> scores;  // One for each criterion.
  std::optional<double> lost;                // The share of events refused, in its worst cell.
  // One more than the number of plug-ins that are clearly better. Empty if this one has no score,
  // doesn't conform, or lost over 1% of its events.
  std::optional<std::size_t> rank;
};

struct Ranking {
  std::string kind;  // "tracer", "collector" or "probes".
  std::vector<Criterion> criteria;
  // The index of the first cost criterion for which the most plug-ins have a score. If no criterion
  // is a cost, it is the last one.
  std::size_t ranked_by = 0;
  std::vector<RankedPlugin> plugins;  // Best first.
};

// A ranking for each kind of plug-in that these cells compare.
std::vector<Ranking> rankings(const Cells& cells);

// A sentence for each of its main criteria, which names the best and the worst.
Strings ranking_findings(const Ranking& ranking);

std::string ranking_html(const Ranking& ranking, const results::Results& results,
                         const Palette& palette);

}  // namespace tare::reports
