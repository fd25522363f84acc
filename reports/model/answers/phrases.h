// Words about the answers, for the terminal and the page alike.
#pragma once

#include <string>

#include "reports/model/answers/ranking.h"

namespace tare::reports {

// "1.38× (1.36–1.41×)". It says so if the confidence is under 95%, or the figure is second-hand.
std::string describe_answer(const Metric& metric, const Column& column);

// "on packets", "averaged over packets and json", "averaged over 3 settings of garbage".
std::string describe_scope(const Ranking& ranking, const Criterion& criterion);

// "4.60 ms on garbage with live=1GiB". Empty if there is only one comparison.
std::string describe_worst_case(const Ranking& ranking, const RankedPlugin& plugin);

// "The order reverses: go beats concurrent on splay." Empty if it never does.
std::string describe_reversals(const Ranking& ranking);

// A sentence for each kind of question that the run left open, with the time that would settle it.
Strings describe_open_questions(const results::Results& results);

}  // namespace tare::reports
