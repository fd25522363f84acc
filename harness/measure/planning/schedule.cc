#include "harness/measure/planning/schedule.h"

#include <algorithm>

#include "runtime/base/random.h"

namespace tare::measure {

std::vector<Step> make_schedule(const Plan& plan, std::uint64_t seed) {
  std::vector<Step> steps;
  for (std::size_t group = 0; group < plan.groups.size(); ++group) {
    Random random(seed, group);
    std::vector<std::size_t> order = plan.groups[group];
    for (unsigned round = 0; !order.empty(); ++round) {
      // Fisher and Yates: std::shuffle's order differs between libraries.
      for (auto left = static_cast<std::uint32_t>(order.size()); left > 1; --left) {
        std::swap(order[left - 1], order[random.below(left)]);
      }
      for (const std::size_t cell : order) steps.push_back({group, cell, round});
      std::erase_if(order,
                    [&](std::size_t cell) { return plan.cells[cell].repetitions <= round + 1; });
    }
    for (const std::size_t cell : plan.groups[group]) {
      if (plan.cells[cell].simulate != Simulate::kNever) steps.push_back({group, cell});
    }
  }
  return steps;
}

void Forecast::observe(const Step& step, double seconds) {
  const auto add = [&](Mean& mean) { mean = {mean.total_s + seconds, mean.count + 1}; };
  if (!step.round) return add(simulations_);
  add(cells_[step.cell]);
  add(groups_[step.group]);
  add(rounds_);
}

std::optional<double> Forecast::expected_s(const Step& step) const {
  if (!step.round && simulations_.count > 0) return simulations_.total_s / simulations_.count;
  const double slowdown = step.round ? 1 : 10;  // Until a simulation has been seen.
  for (const Mean& mean : {cells_[step.cell], groups_[step.group], rounds_}) {
    if (mean.count > 0) return slowdown * mean.total_s / mean.count;
  }
  return std::nullopt;
}

}  // namespace tare::measure
