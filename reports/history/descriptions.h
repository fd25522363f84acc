// A history in sentences, for the page and the terminal alike.
#pragma once

#include <string>

#include "reports/history/history.h"

namespace tare::history {

// "run 17 (3f2a9c01d4e7)", counted from 1.
std::string describe_run(const History& history, std::size_t run);

// "+12.5%"; empty if the old level is 0.
std::string describe_size(const Change& change);

// "wall time", "cache misses (simulated)".
std::string describe_metric(const TimeSeries& series);

// The name of the change's cell, marked if it was non-conforming at the change or in its last run.
std::string describe_cell(const History& history, const Change& change);

// "packets, compact, concurrent: wall time rose from 1.00 s to 1.20 s (+20.0%), which is worse."
std::string describe_change(const History& history, const Change& change);

// How many changes were found among how many time series, and how many could not be tested.
Strings describe_totals(const History& history);

// Where the machine changed, and which plug-ins broke promises in which runs.
Strings describe_events(const History& history);

// The cells that are absent from some runs, or did not succeed in them.
Strings describe_absent_cells(const History& history);

// The changes of one run.
struct RunChanges {
  std::string heading;
  Strings sentences;  // For its first few changes, worst first, and one that counts the rest.
};
std::vector<RunChanges> describe_changes_by_run(const History& history);

// The whole history for a terminal, ending in a newline.
std::string terminal_text(const History& history);

}  // namespace tare::history
