#pragma once

#include <cstddef>
#include <string>

#include "reports/model/results.h"
#include "runtime/base/strings.h"

namespace tare::reports {

// The answer to each question, with its interval and what was given up, and then what is wrong or
// still open. It takes at most `most_lines` lines, as plain UTF-8 that ends in a newline.
std::string terminal_summary(const results::Results& results, std::size_t most_lines);

// Empty if there is no advice to give. The summary ends in these.
Strings advice_lines(const results::Results& results);

}  // namespace tare::reports
