// The answer to each question: the plug-ins in order, with their worst cases and what they gave up.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/model/answers/questions.h"
#include "reports/model/labels/columns.h"

namespace tare::reports {

struct Criterion {
  MetricInfo metric;
  Column column;
  // The indices of the comparisons that its scores average. Every plug-in with a score finished
  // them all.
  std::vector<std::size_t> basis;
};

struct RankedPlugin {
  std::string name;
  Cells cells;
  // For each criterion, the geometric mean of the values and of the intervals' ends, in which every
  // workload weighs the same. For a maximum, it is the greatest over all the plug-in's cells.
  std::vector<std::optional<Metric>> scores;
  // The comparison in which its answer is worst, whether or not the others ran there.
  std::optional<std::size_t> worst;
  std::optional<double> lost;  // The share of events refused, in its worst cell.
  // One more than the number of plug-ins that are clearly better. Empty if this one has no score,
  // doesn't conform, or lost over 1% of its events.
  std::optional<std::size_t> rank;
};

// `winner` comes after `loser` in the ranking, but is clearly better in these comparisons.
struct Reversal {
  std::string winner;
  std::string loser;
  Strings headings;
};

struct Ranking {
  const ReportQuestion* question = nullptr;
  std::string_view words;               // For the answer's metric.
  std::vector<Comparison> comparisons;  // Their headings are as short as tells them apart.
  std::vector<Criterion> criteria;      // The answer, and then what was given up for it.
  std::vector<RankedPlugin> plugins;    // Best first.
  std::vector<Reversal> reversals;

  // Null if the plug-in has no value there.
  const Metric* result(const RankedPlugin& plugin, std::size_t comparison,
                       std::size_t criterion = 0) const;
};

// One for each question that these cells answer. Collectors get one for each family of workloads.
std::vector<Ranking> rankings(const Cells& cells);

}  // namespace tare::reports
