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
std::string describe_metric(const Track& track);

// Its cell's name, marked if that didn't conform at the change or doesn't now.
std::string describe_cell(const History& history, const Change& change);

// "packets, compact, concurrent: wall time rose from 1.00 s to 1.20 s (+20.0%), which is worse."
std::string describe_change(const History& history, const Change& change);

// How many changes there are among how many tracks, and what could not be tested.
Strings describe_outcome(const History& history);

// Where the machine changed, and which plug-ins broke promises in which runs.
Strings describe_events(const History& history);

// The cells that came, went or did not succeed.
Strings describe_comings_and_goings(const History& history);

// The changes of one run.
struct Turn {
  std::size_t run = 0;
  std::string heading;
  Strings sentences;  // For its first few changes, worst first, and one that counts the rest.
};
std::vector<Turn> describe_turns(const History& history);

// All of that, ending in a newline.
std::string terminal_text(const History& history);

}  // namespace tare::history
