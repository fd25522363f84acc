// Each cell's metrics through the runs, and where their levels change.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "reports/history/change_points.h"
#include "reports/history/runs.h"
#include "reports/model/labels/columns.h"

namespace tare::history {

struct Reading {
  std::size_t run = 0;
  const results::Cell* cell = nullptr;
  const Metric* metric = nullptr;  // It has a value.
};

// One metric of one cell, from one source.
struct TimeSeries {
  std::size_t cell = 0;  // In History::cells.
  reports::Column column;
  std::vector<Reading> readings;
  std::vector<Level> levels;  // Over runs, for each machine apart.
  bool is_tested = false;     // Whether some machine ran it often enough to show a change.
};

struct Change {
  std::size_t series = 0;
  Reading before;  // The last of the old level,
  Reading after;   // and the first of the new.
  double from = 0;
  double to = 0;
  std::size_t runs_before = 0;
  std::size_t runs_after = 0;

  // "worse", "better", or "changed" for a metric with no direction.
  std::string verdict() const;
};

// One cell, followed through all the runs.
struct CellHistory {
  results::Cell identity;  // Its settings, and its conformance in its last run. No metrics.
  std::string name;
  std::vector<std::size_t> runs;             // Those in which it succeeded,
  std::vector<std::size_t> unfinished_runs;  // and those in which it didn't.
};

struct Options {
  double tolerance = Thresholds{}.tolerance;
  Strings metrics;  // Empty for all.
};

// It holds pointers into `runs`, which must outlive it.
struct History {
  const Runs& runs;
  double tolerance = 0;
  std::vector<CellHistory> cells;
  std::vector<TimeSeries> time_series;
  std::vector<Change> changes;  // In order of their runs.

  std::size_t tested_series() const;
};

// Throws UsageError if no run has one of the metrics asked for.
History analyse_history(const Runs& runs, const Options& options);

}  // namespace tare::history
