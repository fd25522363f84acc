// Detects faults that affect too few of NEW's processes to move a median.
//
// An outlier is a pair in which one side is far worse than the other. Each pair runs in random
// order, so noise makes as many outliers against OLD as against NEW. A surplus against NEW is a
// regression, by the same sequential test that bounds a median.
#pragma once

#include <cstddef>

#include "harness/gate/sampling/estimate.h"
#include "harness/gate/sampling/ledger.h"

namespace tare::gate {

// In this many pairs, a fault in a quarter of the processes shows at least twice, 99 times in 100.
inline constexpr std::size_t kPairsToMeetFaults = 24;

// Turns a row that isn't a regression into one, or holds it undecided, if its outliers say so.
// `alarm_risk` is this row's chance of a false alarm.
void judge_outliers(PendingRow& pending, const Column& column, double alarm_risk, Look look);

}  // namespace tare::gate
