// What the findings' sentences are built from.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/model/labels/cells.h"

namespace tare::reports {

// The cells that have the metric, from its least value to its greatest.
Cells ranked(const Cells& cells, std::string_view metric);

// "A, B and C", or "from A to Z, among 12 compared".
std::string span_of(const Cells& sorted, const std::function<std::string(const Cell&)>& describe);

// Appends the first few sentences, and one that counts the rest.
void append_capped(std::vector<std::string>& findings, const std::vector<std::string>& sentences);

}  // namespace tare::reports
