// Picking cells, and the numbers that the rules take from them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/figures/evidence.h"
#include "reports/model/labels/cells.h"

namespace tare::reports::figures {

// Those whose setting in `dimension` is `value`.
Cells having(const Cells& cells, std::string_view dimension, std::string_view value);

// A parameter as a number, be it a size or a count; 0 if the cell lacks it.
double amount(const Cell& cell, std::string_view parameter);
// The amounts of `parameter`, rising, each once.
std::vector<double> amounts(const Cells& cells, std::string_view parameter);
// The first cell with that amount, or null.
const Cell* at(const Cells& cells, std::string_view parameter, double value);
// The amounts that both lists have.
std::vector<double> common_amounts(const Cells& some, const Cells& others,
                                   std::string_view parameter);

// One for each repetition; none if the cell is null or has no value for the metric.
std::vector<double> samples_of(const Cell* cell, std::string_view metric);

// The median and its interval, of figures from the repetitions of `cell` and of its peers.
stats::Estimate median_of(const std::vector<double>& samples, const Cell* cell);

// As results::round_by_round(), but empty if either cell is null.
std::vector<double> round_by_round(const Cell* first, const Cell* second, std::string_view metric,
                                   double (*combine)(double, double));
// combine(first, second) at each index that both have, so the lists must be of one cell, or of
// cells that always run together. What isn't finite is left out.
std::vector<double> round_by_round(const std::vector<double>& firsts,
                                   const std::vector<double>& seconds,
                                   double (*combine)(double, double));
inline double quotient(double first, double second) { return first / second; }
inline double difference(double first, double second) { return first - second; }

// Whether there are enough repetitions to judge a time. If not, `evidence` says so, and names
// `what` was measured.
bool enough_rounds(const std::vector<double>& samples, std::string_view what, Evidence& evidence);

// "1.21× [1.18–1.25×]".
std::string with_interval(const stats::Estimate& estimate, std::string_view unit);
std::string share_text(double share);
std::string size_text(double bytes);

}  // namespace tare::reports::figures
