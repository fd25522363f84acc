#include "harness/gate/sampling/outliers.h"

#include <fmt/core.h>

#include <algorithm>

#include "tare/metric_table.h"

namespace tare::gate {
namespace {

// How far beyond the row's tolerance a pair must be, to be an outlier.
constexpr double kOutlierFactor = 1.5;
// Failures are blamed on NEW only after OLD has run this many times without one.
constexpr std::size_t kPairsForOldToFail = 60;

struct Outliers {
  stats::MedianSequence against_new;  // How many times worse NEW was.
  std::size_t against_old = 0;
};

// How many times worse NEW may be in a typical pair, as far as the pairs show.
double typical_ratio(const Column& column, const Limit& limit) {
  const double bound = limit.better == Better::kLower
                           ? column.ratios.upper_bound(kPassRisk)
                           : 1 / std::max(column.ratios.lower_bound(kPassRisk), 0.0);
  return std::min(bound, 1 + limit.tolerance);
}

// An outlier against NEW is beyond the limit, and one against OLD is as far below the typical
// pair. So a steady change within the limit makes no more of the first kind than of the second.
Outliers outliers_in(const Column& column, const Limit& limit, double typical) {
  Outliers outliers;
  const double tolerated = 1 + limit.tolerance;
  for (std::size_t pair = 0; pair < column.by_pair[kNew].size(); ++pair) {
    const std::optional<double> old_value = column.by_pair[kOld][pair];
    const std::optional<double> new_value = column.by_pair[kNew][pair];
    if (!old_value || !new_value) continue;
    const bool lower = limit.better == Better::kLower;
    const double ratio =
        lower ? paired_ratio(*old_value, *new_value) : paired_ratio(*new_value, *old_value);
    const double worse_by = lower ? *new_value - *old_value : *old_value - *new_value;
    if (ratio > tolerated * kOutlierFactor && worse_by > 2 * limit.floor) {
      outliers.against_new.add(ratio);
    } else if (ratio < typical / kOutlierFactor && worse_by < 0) {
      ++outliers.against_old;
    }
  }
  return outliers;
}

void hold_open(PendingRow& pending, std::size_t samples_needed) {
  pending.row.verdict = Verdict::kInconclusive;
  pending.samples_needed = std::max(samples_needed, pending.row.samples + 1);
}

}  // namespace

void judge_outliers(PendingRow& pending, const Column& column, double alarm_risk, Look look) {
  Row& row = pending.row;
  if (row.kind == Kind::kShown || row.verdict >= Verdict::kRegression) return;
  const double typical = typical_ratio(column, row.limit);
  const Outliers outliers = outliers_in(column, row.limit, typical);
  const std::size_t worse = outliers.against_new.count();
  const std::size_t better = outliers.against_old;
  const std::size_t pairs = row.samples = column.ratios.count();
  if (worse == 0) return;
  const bool is_proven = stats::samples_to_rule_out(worse + better, alarm_risk) <= worse;

  if (metrics::counts_failures(row.metric) && column.values[kOld].greatest() == 0) {
    judge_value(pending, column.values[kNew].greatest(), pairs);
    row.notes.push_back(
        fmt::format("in {} of NEW's {} processes, and in none of OLD's", worse, pairs));
    if (!is_proven && pairs < kPairsForOldToFail && look != Look::kLast) {
      hold_open(pending, kPairsForOldToFail);
    }
    return;
  }

  const double surplus = static_cast<double>(worse) - static_cast<double>(better);
  const double usual = std::min(typical, 1.0);
  const double mean_ratio =
      usual + surplus / static_cast<double>(pairs) * (outliers.against_new.median() - usual);
  if (worse < 2 * better + 2 || mean_ratio <= 1 + row.limit.tolerance) return;
  row.notes.push_back(
      fmt::format("NEW was over {:.2g} times worse in {} of {} pairs, and OLD as much in {}",
                  (1 + row.limit.tolerance) * kOutlierFactor, worse, pairs, better));
  if (is_proven) {
    row.verdict = Verdict::kRegression;
  } else if (row.verdict == Verdict::kPass) {
    const auto seen = static_cast<double>(worse + better);
    const std::size_t needed =
        stats::count_to_rule_out(static_cast<double>(worse) / seen, alarm_risk).value_or(0);
    hold_open(pending, pairs * needed / (worse + better));
  }
}

}  // namespace tare::gate
