// Formats figures in readable units.
#pragma once

#include <string>
#include <string_view>

#include "reports/model/results.h"

namespace tare::reports {

// Three significant digits: "11.4 ns", "1.50 MiB", "12.3k", "4.10M/s". `unit` is a metric's, or
// "times" for "1.08×", or "share" for "93.0%".
std::string format_quantity(double value, std::string_view unit);

// For an axis: the same without trailing zeros, and with a fourth digit where it is needed.
std::string format_tick(double value, std::string_view unit);

// "11.1–11.9 ns", "980 ns–1.02 µs"; empty if the metric has no interval or it is a single point.
std::string format_interval(const Metric& metric, std::string_view unit);

// "2026-01-31 23:59 UTC", from a time as Results::started has it. Any other text stays as it is.
std::string format_time(const std::string& started);

// A fact of a machine or a build, in words: "l2 cache" and "1 MiB" for l2_cache_bytes.
results::Named<std::string> format_fact(const results::Named<results::Value>& fact);

}  // namespace tare::reports
