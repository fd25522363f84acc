// What `tare probe` prints. Each `answer` is a cell that holds the figures of one process.
#pragma once

#include <string>
#include <vector>

#include "reports/model/results.h"
#include "runtime/base/errors.h"
#include "runtime/base/strings.h"

namespace tare::reports {

// Each throws UsageError if the subject left out a figure.
std::string safepoint_text(const results::Cell& answer);
std::string spawns_text(const results::Cell& answer);
std::string herd_text(const results::Cell& answer);

// Keeps the metrics and series that `shown` names.
std::string answers_json(const std::string& analysis, const Strings& shown,
                         const std::vector<results::Cell>& answers);

}  // namespace tare::reports
