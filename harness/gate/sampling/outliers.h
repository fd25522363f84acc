// Faults that strike too few of NEW's processes to move a median.
//
// An outlier is a pair in which one side is far worse than the other. A coin orders each pair, so
// the machine's own hiccups make as many outliers against OLD as against NEW. Outliers that keep
// falling against NEW convict it, by the same bet that bounds a median.
#pragma once

#include <cstddef>

#include "harness/gate/sampling/estimate.h"
#include "harness/gate/sampling/ledger.h"

namespace tare::gate {

// A fault that strikes a quarter of the processes shows twice in this many, 99 times in 100.
inline constexpr std::size_t kPairsToMeetFaults = 24;

// Turns a row that isn't a regression into one, or holds it undecided, if its outliers say so.
// `alarm_risk` is this row's chance of a false alarm.
void judge_outliers(PendingRow& pending, const Column& column, double alarm_risk, Look look);

}  // namespace tare::gate
