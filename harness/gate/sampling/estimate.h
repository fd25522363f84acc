// From a row's samples to its bounds and verdict, and to a forecast if it has none yet.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "harness/gate/verdict/rule.h"
#include "reports/stats/median_sequence.h"

namespace tare::gate {

// The chance that a regressed row wrongly passes. A gate passes only if every row does, so this
// risk doesn't grow with the number of rows.
inline constexpr double kPassRisk = 0.05;
// The chance that any row is wrongly called a regression. One row can fail a gate, so the rows
// share this risk. It is also split between the three tests that can report a regression.
inline constexpr double kAlarmRisk = 0.01;
inline constexpr double kMediansShareOfRisk = 0.6;
inline constexpr double kLongProcessesShareOfRisk = 0.3;
inline constexpr double kOutliersShareOfRisk = 0.1;

struct PendingRow {
  Row row;
  std::vector<std::size_t> trials;  // Those that must run for it to gain a sample.
  bool is_sampled = false;          // Its bounds come from a sequence, not from runs that agree.
  // For an undecided row: the samples needed to decide it, if later samples resemble these. Empty
  // if that is over ten million.
  std::optional<std::size_t> samples_needed;
  bool is_long = false;  // It is from a benchmark's long processes.
};

// `samples` are on the row's scale. `alarm_risk` is this row's share of kAlarmRisk.
void estimate(PendingRow& pending, const stats::MedianSequence& samples, double alarm_risk,
              Look look);

// For a figure on which every run agreed.
void estimate_exactly(PendingRow& pending, const stats::MedianSequence& samples);
// For a figure that needs no estimate, since `samples` runs have shown it to be `value`.
void judge_value(PendingRow& pending, double value, std::size_t samples);

// Passes an undecided row of long processes if their median is well within the limit, since a
// confidence bound for every row would take too long. `short_row` is the same metric in short
// processes, or null.
void screen(PendingRow& pending, const Row* short_row);

}  // namespace tare::gate
