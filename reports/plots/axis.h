#pragma once

#include <string>
#include <vector>

namespace tare::reports {

struct Tick {
  double at = 0;
  std::string text;
};

struct Axis {
  std::string label;
  std::string unit;  // As format_quantity() takes it, or "run" for a history's runs, from 1.
  bool log = false;
  double low = 0;
  double high = 1;
  std::vector<Tick> ticks;
  bool from_zero = true;
};

// Returns `axis` with a range that holds `values`, and round ticks. A linear axis starts at 0,
// unless its unit is "times" or from_zero is false. A logarithmic one ignores values that aren't
// positive.
Axis fitted(Axis axis, std::vector<double> values);

}  // namespace tare::reports
