// The order in which a plan's processes run, and how long the rest of them will take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "harness/measure/planning/plan.h"

namespace tare::measure {

struct Step {
  std::size_t group = 0;
  std::size_t cell = 0;
  std::optional<unsigned> round;  // Empty for the run under Callgrind.
};

// Group after group, so that cells finish all through a run. Within one, each round takes every
// cell once in an order drawn from `seed`, so that drift favours no plug-in; simulations follow.
std::vector<Step> make_schedule(const Plan& plan, std::uint64_t seed);

// Expects of a step what its cell has taken so far; failing that its group; failing that any cell.
class Forecast {
 public:
  explicit Forecast(const Plan& plan) : cells_(plan.cells.size()), groups_(plan.groups.size()) {}

  void observe(const Step& step, double seconds);
  std::optional<double> expected_s(const Step& step) const;

 private:
  struct Mean {
    double total_s = 0;
    double count = 0;
  };

  std::vector<Mean> cells_;
  std::vector<Mean> groups_;
  Mean rounds_;
  Mean simulations_;
};

}  // namespace tare::measure
