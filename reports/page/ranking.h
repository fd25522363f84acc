// Each kind of plug-in in order of cost, beside what was given up for it.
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
  std::string_view subject;  // Of a sentence about it; empty if it needs none.
  bool is_cost = true;
  // The headings of the comparisons behind its scores. Everyone with a score finished them all.
  std::vector<std::string> basis;
  std::vector<std::string> workloads;  // Of those.

  std::string_view unit() const {
    return metric.column.unit.empty() ? metric.unit : metric.column.unit;
  }
  bool more_is_better() const { return metric.better == Better::kHigher; }
};

struct Entrant {
  std::string name;
  Cells cells;
  std::vector<std::optional<Score>> scores;  // One for each criterion.
  std::optional<double> lost;                // The share of events refused, in its worst cell.
  // One more than the number that are clearly better. Empty for one that has no score, doesn't
  // conform, or lost over 1% of its events.
  std::optional<std::size_t> rank;
};

struct Ranking {
  std::string kind;  // "tracer", "collector" or "probes".
  std::vector<Criterion> criteria;
  // The first cost in which most have a score, or with no cost the last criterion.
  std::size_t ranked_by = 0;
  std::vector<Entrant> entrants;  // Best first.
};

// For the kinds that these cells compare.
std::vector<Ranking> rankings(const Cells& cells);

// A sentence for each of its main criteria, which names the best and the worst.
std::vector<std::string> ranking_findings(const Ranking& ranking);

std::string ranking_html(const Ranking& ranking, const results::Results& results,
                         const Palette& palette);

}  // namespace tare::reports
