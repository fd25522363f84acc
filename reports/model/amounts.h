// Numbers with units, as users and other tools write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tare/metrics.h"

namespace tare {

// In a metric's unit.
struct Amount {
  double value = 0;
  std::string unit;  // "ns", "bytes", or empty for a bare number.
};

// The 2.5 of "2.5 %". Empty unless `text` is a number and then `suffix`.
std::optional<double> number_before(std::string_view text, std::string_view suffix);

// "1 ms", "64MiB", "2.5M", "80%", "1.5x" or "12". Empty for anything else.
std::optional<Amount> amount_in(std::string_view text);
// The same, but it throws UsageError.
Amount parse_amount(std::string_view text, std::string_view origin);

// Throws UsageError unless the amount's unit is the metric's. A time must name its unit.
void check_unit(const Amount& amount, const Metric& metric, std::string_view origin);

}  // namespace tare
