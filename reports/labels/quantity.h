// Figures in the units that people read.
#pragma once

#include <string>
#include <string_view>

#include "reports/results/results.h"

namespace tare::reports {

// Three significant digits: "11.4 ns", "1.50 MiB", "12.3k", "4.10M/s". `unit` is a metric's, or
// "times" for "1.08×", or "share" for "93.0%".
std::string format_quantity(double value, std::string_view unit);

// For an axis: the same without trailing zeros, and with a fourth digit where it is needed.
std::string format_tick(double value, std::string_view unit);

// "11.1–11.9 ns", "980 ns–1.02 µs"; empty if the metric has no interval or it is a single point.
std::string format_interval(const results::Metric& metric, std::string_view unit);

}  // namespace tare::reports
