#include <algorithm>

#include "harness/figures/experiments.h"

namespace tare::figures {
namespace {

// Go's heap reaches about three times the live size.
std::vector<std::uint64_t> live_sizes(const PlanInputs& inputs) {
  if (inputs.preset == measure::Preset::kSmoke) return {kMiB, 2 * kMiB};
  constexpr std::uint64_t kStep = 128 * kMiB;
  const std::uint64_t room = std::max(kStep, inputs.memory_bytes / 4 / kStep * kStep);
  const std::uint64_t top = inputs.preset == measure::Preset::kQuick ? std::min(room, kGiB) : room;
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t live = 16 * kMiB; live < top; live *= 2) sizes.push_back(live);
  sizes.push_back(top);
  return sizes;
}

Experiment at_heap_size(const PlanInputs& inputs, std::uint64_t live_bytes, Strings collectors,
                        results::Named<Strings> modes, unsigned repetitions) {
  Experiment experiment{.workload = "garbage",
                        .collectors = std::move(collectors),
                        .sweeps = {{"live", {size_setting(live_bytes)}},
                                   {"churn", {inputs.pick("2", "2", "6")}},
                                   {"min_churn", {inputs.pick("8MiB", "1GiB", "2GiB")}},
                                   {"noise", {"off"}},
                                   std::move(modes)},
                        .repetitions = repetitions};
  constexpr double kSecondsPerGiB = 300;
  const double live_gib = static_cast<double>(live_bytes) / kGiB;
  if (live_gib > 8) experiment.timeout_s = kSecondsPerGiB * live_gib;
  return experiment;
}

Experiments heap_sweep(const PlanInputs& inputs, const Strings& barriers) {
  Strings others = with({"stw", "concurrent"}, inputs.more_collectors);
  std::erase(others, "go");
  const std::vector<std::uint64_t> sizes = live_sizes(inputs);
  Experiments all;
  for (const std::uint64_t live : sizes) {
    const results::Named<Strings> modes{"barrier", barriers};
    all.push_back(at_heap_size(inputs, live, others, modes, inputs.pick(1U, 1U, 2U)));
    // A cycle costs in proportion to the heap, so most of the pauses come from the small ones.
    const unsigned cheap = std::max<std::uint64_t>(1, 64 * kMiB / live);
    all.push_back(at_heap_size(inputs, live, {"concurrent"}, modes,
                               inputs.pick(1U, cheap, live <= kGiB ? 5U : 2U)));
    // Go takes longer than the others, and its ports must first be built.
    const bool is_landmark = live == sizes.front() || live == 256 * kMiB || live == sizes.back();
    if (inputs.pick(contains(inputs.more_collectors, "go"), is_landmark, true)) {
      all.push_back(at_heap_size(inputs, live, {"go"}, {"gcstoptheworld", {"0", "1"}},
                                 inputs.pick(1U, 1U, 2U)));
    }
  }
  return all;
}

// The rule judges the two ends, so only they go on until it is decided.
Experiments headroom_sweep(const PlanInputs& inputs, const std::string& workload,
                           std::vector<results::Named<Strings>> sizes) {
  sizes.push_back({"noise", {"off"}});
  sizes.push_back({"headroom", {"50", "100", "200", "400"}});
  const Experiment whole{.workload = workload,
                         .collectors = with({"stw", "concurrent"}, inputs.more_collectors),
                         .sweeps = sizes,
                         .repetitions = inputs.pick(1U, 3U, 9U)};
  Experiment ends = whole;
  ends.sweeps.back().value = {"50", "400"};
  ends.collectors = {"stw", "concurrent"};
  return {whole, until_decided(inputs, ends)};
}

}  // namespace

Experiments pause_experiments(const PlanInputs& inputs) { return heap_sweep(inputs, {"hybrid"}); }

// This includes the stop-the-world cells, because their pauses set the zoomed plot's scale.
Experiments pause_zoom_experiments(const PlanInputs& inputs) {
  return heap_sweep(inputs, {"hybrid", "insertion"});
}

// Octane's tree of 8,000 nodes is 32 MiB.
Experiments splay_experiments(const PlanInputs& inputs) {
  return headroom_sweep(inputs, "splay",
                        {{"live", {inputs.pick("1MiB", "32MiB", "32MiB")}},
                         {"min_churn", {inputs.pick("8MiB", "384MiB", "2GiB")}}});
}

Experiments json_experiments(const PlanInputs& inputs) {
  return headroom_sweep(inputs, "json",
                        {{"live", {inputs.pick("256KiB", "16MiB", "16MiB")}},
                         {"passes", {inputs.pick("8", "24", "120")}}});
}

// One task that allocates and one that doesn't, with a worker for each.
Experiments timeline_experiments(const PlanInputs& inputs) {
  return {{.workload = "garbage",
           .tracers = {"compact"},
           .probes = "trace",
           .sweeps = {{"live", {inputs.pick("2MiB", "64MiB", "64MiB")}},
                      {"min_churn", {inputs.pick("16MiB", "1GiB", "4GiB")}},
                      {"workers", {"2"}},
                      {"fibers", {"1"}},
                      {"spinners", {"1"}},
                      {"marker", {"quarter", "yielding"}},
                      {"budget", {inputs.pick("4MiB", "16MiB", "64MiB")}},
                      {"noise", {"off"}}}}};
}

// A small heap, for many stops.
Experiments safepoint_experiments(const PlanInputs& inputs) {
  return {{.workload = "garbage",
           .collectors = with({"stw", "concurrent"}, inputs.more_collectors),
           .probes = "safepoint",
           .sweeps = {{"live", {inputs.pick("1MiB", "4MiB", "4MiB")}},
                      {"min_churn", {inputs.pick("8MiB", "768MiB", "2GiB")}},
                      {"workers", {"2"}},
                      {"noise", {"off"}}},
           .repetitions = inputs.pick(1U, 3U, 9U)}};
}

// The load is so light that workers sleep between requests.
Experiments herd_experiments(const PlanInputs& inputs) {
  return {{.workload = "server",
           .probes = "herd",
           .sweeps = {{"rate", {"2000"}},
                      {"requests", {inputs.pick("40", "1000", "4000")}},
                      {"fibers", {"20"}},
                      {"live", {"256KiB"}},
                      {"noise", {"off"}},
                      {"workers", inputs.pick<Strings>({"2", "6"}, {"2", "4", "6", "8"},
                                                       {"2", "4", "6", "8", "16"})},
                      {"wake", {"all", "one"}}},
           .repetitions = inputs.pick(1U, 1U, 5U)}};
}

}  // namespace tare::figures
