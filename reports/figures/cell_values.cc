#include "reports/figures/cell_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "reports/model/pairing.h"
#include "runtime/base/units.h"

namespace tare::reports::figures {

Cells having(const Cells& cells, std::string_view dimension, std::string_view value) {
  return filter(cells, [&](const Cell& cell) { return setting(cell, dimension) == value; });
}

double amount(const Cell& cell, std::string_view parameter) {
  const std::string text = setting(cell, parameter);
  return static_cast<double>(parse_count(text).value_or(parse_bytes(text).value_or(0)));
}

std::vector<double> amounts(const Cells& cells, std::string_view parameter) {
  std::set<double> found;
  for (const Cell* cell : cells) found.insert(amount(*cell, parameter));
  return {found.begin(), found.end()};
}

const Cell* at(const Cells& cells, std::string_view parameter, double value) {
  for (const Cell* cell : cells) {
    if (amount(*cell, parameter) == value) return cell;
  }
  return nullptr;
}

std::vector<double> common_amounts(const Cells& some, const Cells& others,
                                   std::string_view parameter) {
  std::vector<double> values = amounts(some, parameter);
  std::erase_if(values, [&](double value) { return at(others, parameter, value) == nullptr; });
  return values;
}

std::vector<double> samples_of(const Cell* cell, std::string_view metric) {
  const Metric* found = cell != nullptr ? measured(*cell, metric) : nullptr;
  return found != nullptr ? found->samples : std::vector<double>{};
}

stats::Estimate median_of(const std::vector<double>& samples, const Cell* cell) {
  return estimate_median(samples, cell != nullptr ? sampling_of(*cell) : stats::Sampling::kFixed);
}

std::vector<double> round_by_round(const Cell* first, const Cell* second, std::string_view metric,
                                   double (*combine)(double, double)) {
  if (first == nullptr || second == nullptr) return {};
  return results::round_by_round(*first, *second, metric, combine);
}

std::vector<double> round_by_round(const std::vector<double>& firsts,
                                   const std::vector<double>& seconds,
                                   double (*combine)(double, double)) {
  std::vector<double> combined;
  for (std::size_t round = 0; round < std::min(firsts.size(), seconds.size()); ++round) {
    const double value = combine(firsts[round], seconds[round]);
    if (std::isfinite(value)) combined.push_back(value);
  }
  return combined;
}

bool enough_rounds(const std::vector<double>& samples, std::string_view what, Evidence& evidence) {
  constexpr std::size_t kLeastRounds = 3;
  return evidence.needs(samples.size() >= kLeastRounds,
                        fmt::format("The rule needs {} repetitions of {}, and has {}.",
                                    kLeastRounds, what, samples.size()),
                        samples.empty() ? kMeasureAgain : kLargerPreset);
}

std::string with_interval(const stats::Estimate& estimate, std::string_view unit) {
  std::string interval = format_interval({.low = estimate.low, .high = estimate.high}, unit);
  if (estimate.low < 0.0 && estimate.high) {  // A dash would pass for a sign.
    interval =
        format_quantity(*estimate.low, unit) + " to " + format_quantity(*estimate.high, unit);
  }
  return format_quantity(estimate.value, unit) + (interval.empty() ? "" : " [" + interval + "]");
}

std::string share_text(double share) { return format_quantity(share, "share"); }

std::string size_text(double bytes) { return format_tick(bytes, "bytes"); }

}  // namespace tare::reports::figures
