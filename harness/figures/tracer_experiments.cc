#include <algorithm>

#include "harness/figures/experiments.h"

namespace tare::figures {
namespace {

Experiment flat_out(const PlanInputs& inputs, Strings tracers, Strings shapes,
                    unsigned repetitions) {
  return {.workload = "events",
          .tracers = std::move(tracers),
          .sweeps = {{"shape", std::move(shapes)}, {"events", {inputs.pick("10k", "500k", "5M")}}},
          .repetitions = repetitions};
}

Experiment chases(const PlanInputs& inputs, const Strings& tracers, std::uint64_t budget_bytes,
                  const std::vector<unsigned>& sixteenths_of_l2, unsigned repetitions) {
  Strings working_sets;
  for (const unsigned sixteenths : sixteenths_of_l2) {
    working_sets.push_back(size_setting(inputs.l2_bytes * sixteenths / 16));
  }
  return {.workload = "footprint",
          .tracers = tracers,
          .sweeps = {{"budget", {size_setting(budget_bytes)}},
                     {"steps", {inputs.pick("20k", "1M", "10M")}},
                     {"working_set", working_sets}},
          .repetitions = repetitions};
}

Experiment chase_sweep(const PlanInputs& inputs, const Strings& tracers,
                       std::uint64_t budget_bytes) {
  return chases(inputs, tracers, budget_bytes,
                inputs.pick<std::vector<unsigned>>({4, 12}, {1, 4, 8, 12, 16, 32},
                                                   {1, 2, 4, 6, 8, 10, 12, 14, 16, 24, 32, 64}),
                inputs.pick(1U, 6U, 15U));
}

}  // namespace

Experiments event_cost_experiments(const PlanInputs& inputs) {
  // The peers take a second or so to start.
  const Strings tracers =
      inputs.pick<Strings>({"compact", "text"}, inputs.all_tracers, inputs.all_tracers);
  return {
      flat_out(inputs, with(tracers, inputs.more_tracers), {"packet"}, inputs.pick(1U, 5U, 15U)),
      until_decided(inputs, flat_out(inputs, {"compact", "text"}, {"packet"}, 1))};
}

// Sizes don't vary between repetitions.
Experiments event_size_experiments(const PlanInputs& inputs) {
  return {flat_out(inputs, with({"compact-tlv", "compact", "text"}, inputs.more_tracers),
                   {"empty", "ints", "packet", "string"}, 1)};
}

Experiments footprint_experiments(const PlanInputs& inputs) {
  constexpr std::uint64_t kLeastBudgetBytes = 64 * kKiB;
  const std::uint64_t large = 4 * inputs.l2_bytes;
  Experiments all{
      chase_sweep(inputs, with({"compact", "compact-coarse"}, inputs.more_tracers), large),
      until_decided(inputs, chases(inputs, {"compact-coarse"}, large, {4, 12}, 1)),
      chase_sweep(inputs, {"compact-coarse"}, std::max(kLeastBudgetBytes, inputs.l2_bytes / 8))};
  // For a machine with no PMU: few enough steps for Callgrind, on both sides of its 32 KiB L1d.
  all.push_back({.workload = "footprint",
                 .tracers = with({"compact"}, inputs.more_tracers),
                 .sweeps = {{"steps", {inputs.pick("2k", "100k", "1M")}},
                            {"working_set",
                             inputs.pick<Strings>(
                                 {"16KiB"}, {"8KiB", "24KiB", "32KiB", "36KiB", "64KiB"},
                                 {"8KiB", "16KiB", "24KiB", "28KiB", "32KiB", "36KiB", "64KiB"})}},
                 .simulate = measure::Simulate::kAuto});
  return all;
}

Experiments non_temporal_experiments(const PlanInputs& inputs) {
  const std::uint64_t large = 4 * inputs.l2_bytes;
  const Strings coarse{"compact-coarse", "compact-coarse-nt"};
  return {chase_sweep(inputs, with({"compact", "compact-nt"}, coarse), large),
          until_decided(inputs, chases(inputs, {"compact", "compact-nt"}, large, {12}, 1)),
          chases(inputs, coarse, large, {4, 12}, inputs.pick(1U, 20U, 50U))};
}

Experiments retention_experiments(const PlanInputs& inputs) {
  return {{.workload = "retention",
           .tracers = with({"compact", "compact-recoded", "ring"}, inputs.more_tracers),
           .sweeps = {{"budget",
                       inputs.pick<Strings>({"256KiB", "512KiB"}, {"1MiB", "4MiB", "8MiB", "16MiB"},
                                            {"1MiB", "4MiB", "16MiB", "32MiB", "64MiB"})},
                      {"skew", {"0", "90"}}},
           .repetitions = inputs.pick(1U, 1U, 5U)}};
}

Experiments line_rate_experiments(const PlanInputs& inputs) {
  Experiments all;
  const Strings rfc_2544{"64", "128", "256", "512", "1024", "1518"};
  for (const std::string& size : inputs.pick<Strings>({"64", "1518"}, rfc_2544, rfc_2544)) {
    all.push_back(until_decided(inputs, {.workload = "packets",
                                         .tracers = with({"compact"}, inputs.more_tracers),
                                         .sweeps = {{"size", {size}},
                                                    {"slice", {size}},
                                                    {"passes", {inputs.pick("3", "10", "200")}}}}));
  }
  return all;
}

}  // namespace tare::figures
