// The rankings as a page shows them: in sentences for a newcomer, and in tables.
#pragma once

#include <string>
#include <vector>

#include "reports/model/answers/ranking.h"

namespace tare::reports {

// Each question, its answer, and what the names in it stand for.
std::string answers_html(const std::vector<Ranking>& rankings, const results::Results& results);

std::string rankings_html(const std::vector<Ranking>& rankings, const results::Results& results);

}  // namespace tare::reports
