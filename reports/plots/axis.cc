#include "reports/plots/axis.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "reports/model/labels/quantity.h"

namespace tare::reports {
namespace {

constexpr double kMostTicks = 7;
constexpr double kMargin = 0.05;  // Of the range, on each side.
constexpr double kLargest = 1e100;

struct LongUnit {
  double ns;
  const char* name;
};
constexpr std::array<LongUnit, 3> kLongUnits{{{86'400e9, "d"}, {3600e9, "h"}, {60e9, "min"}}};

// For a linear time axis, the longest unit that it spans more than four times, or null. The ticks
// then fall on whole numbers of that unit.
const LongUnit* long_unit_of(const Axis& axis) {
  if (axis.log || axis.unit != "ns") return nullptr;
  const auto* unit = std::ranges::find_if(
      kLongUnits, [&](const LongUnit& each) { return axis.high - axis.low > 4 * each.ns; });
  return unit != kLongUnits.end() ? unit : nullptr;
}

std::vector<double> linear_ticks(double low, double high) {
  const double least = (high - low) / kMostTicks;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double step = decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  std::vector<double> ticks;
  for (int i = 0; i <= kMostTicks; ++i) ticks.push_back((std::ceil(low / step) + i) * step);
  return ticks;
}

// Powers of 2 for bytes; otherwise powers of 10, with 2 and 5 between them if there is room.
std::vector<double> log_ticks(double low, double high, bool binary) {
  const double base = binary ? 2 : 10;
  const double powers = std::log(high / low) / std::log(base);
  const double stride = std::ceil(powers / (kMostTicks + 1));
  const double first = std::floor(std::log(low) / std::log(base) / stride);
  std::vector<double> ticks;
  for (int i = 0; i <= kMostTicks + 2; ++i) {
    const double power = std::pow(base, (first + i) * stride);
    ticks.push_back(power);
    if (!binary && powers < 2.4) ticks.insert(ticks.end(), {2 * power, 5 * power});
  }
  return ticks;
}

std::vector<Tick> ticks_of(const Axis& axis) {
  const LongUnit* unit = long_unit_of(axis);
  const double size = unit != nullptr ? unit->ns : 1;
  std::vector<Tick> ticks;
  for (const double count : axis.log ? log_ticks(axis.low, axis.high, axis.unit == "bytes")
                                     : linear_ticks(axis.low / size, axis.high / size)) {
    const double at = count * size;
    if (at < axis.low || at > axis.high) continue;
    ticks.push_back({at, unit != nullptr && at != 0 ? fmt::format("{:g} {}", count, unit->name)
                                                    : format_tick(at, axis.unit)});
  }
  return ticks;
}

}  // namespace

Axis fitted(Axis axis, std::vector<double> values) {
  std::erase_if(values, [&](double value) {
    return !(std::abs(value) < kLargest) || (axis.log && value < 1 / kLargest);
  });
  if (values.empty()) values.push_back(1);
  if (!axis.log && axis.from_zero && axis.unit != "times") values.push_back(0);
  const double least = *std::min_element(values.begin(), values.end());
  const double most = *std::max_element(values.begin(), values.end());
  if (axis.log) {
    // A range of over 5 to 1 always holds two ticks.
    const double margin = std::max(std::pow(most / least, kMargin), std::sqrt(5.2 * least / most));
    axis.low = least / margin;
    axis.high = most * margin;
  } else {
    const double span = std::max(most - least, std::abs(most) / 10);
    const double margin = kMargin * (span > 1 / kLargest ? span : 1 / kMargin);
    axis.low = least - (least == 0 && axis.unit != "share" ? 0 : margin);
    axis.high = std::max(most, least + span) + margin;
  }
  axis.ticks = ticks_of(axis);
  return axis;
}

}  // namespace tare::reports
