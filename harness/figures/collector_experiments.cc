#include <algorithm>

#include "harness/figures/experiments.h"

namespace tare::figures {
namespace {

// Go's heap reaches about three times the live size.
std::vector<std::uint64_t> live_sizes(const Scale& scale) {
  if (scale.preset == measure::Preset::kSmoke) return {kMiB, 2 * kMiB};
  constexpr std::uint64_t kStep = 128 * kMiB;
  const std::uint64_t room = std::max(kStep, scale.memory_bytes / 4 / kStep * kStep);
  const std::uint64_t top = scale.preset == measure::Preset::kQuick ? std::min(room, kGiB) : room;
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t live = 16 * kMiB; live < top; live *= 2) sizes.push_back(live);
  sizes.push_back(top);
  return sizes;
}

Experiment at_heap_size(const Scale& scale, std::uint64_t live_bytes, Strings collectors,
                        results::Named<Strings> modes, unsigned repetitions) {
  Experiment experiment{.workload = "garbage",
                        .collectors = std::move(collectors),
                        .sweeps = {{"live", {size_setting(live_bytes)}},
                                   {"churn", {scale.pick("2", "2", "6")}},
                                   {"min_churn", {scale.pick("8MiB", "1GiB", "2GiB")}},
                                   {"noise", {"off"}},
                                   std::move(modes)},
                        .repetitions = repetitions};
  constexpr double kSecondsPerGiB = 300;
  const double live_gib = static_cast<double>(live_bytes) / kGiB;
  if (live_gib > 8) experiment.timeout_s = kSecondsPerGiB * live_gib;
  return experiment;
}

Experiments heap_sweep(const Scale& scale, const Strings& barriers) {
  Strings others = with({"stw", "concurrent"}, scale.more_collectors);
  std::erase(others, "go");
  const std::vector<std::uint64_t> sizes = live_sizes(scale);
  Experiments all;
  for (const std::uint64_t live : sizes) {
    const results::Named<Strings> modes{"barrier", barriers};
    all.push_back(at_heap_size(scale, live, others, modes, scale.pick(1U, 1U, 2U)));
    // A cycle costs in proportion to the heap, so most of the pauses come from the small ones.
    const unsigned cheap = std::max<std::uint64_t>(1, 64 * kMiB / live);
    all.push_back(at_heap_size(scale, live, {"concurrent"}, modes,
                               scale.pick(1U, cheap, live <= kGiB ? 5U : 2U)));
    // Go takes longer than the others, and its ports must first be built.
    const bool is_landmark = live == sizes.front() || live == 256 * kMiB || live == sizes.back();
    if (scale.pick(contains(scale.more_collectors, "go"), is_landmark, true)) {
      all.push_back(at_heap_size(scale, live, {"go"}, {"gcstoptheworld", {"0", "1"}},
                                 scale.pick(1U, 1U, 2U)));
    }
  }
  return all;
}

// The rule judges the two ends, so they get the most repetitions.
Experiments headroom_sweep(const Scale& scale, const std::string& workload,
                           std::vector<results::Named<Strings>> sizes) {
  sizes.push_back({"noise", {"off"}});
  sizes.push_back({"headroom", {"50", "100", "200", "400"}});
  const Experiment whole{.workload = workload,
                         .collectors = with({"stw", "concurrent"}, scale.more_collectors),
                         .sweeps = sizes,
                         .repetitions = scale.pick(1U, 4U, 9U)};
  Experiment ends = whole;
  ends.sweeps.back().value = {"50", "400"};
  ends.repetitions = scale.pick(1U, 12U, 51U);
  return {whole, ends};
}

}  // namespace

Experiments pause_experiments(const Scale& scale) { return heap_sweep(scale, {"hybrid"}); }

// It has the stop-the-world cells too, which set its scale.
Experiments pause_zoom_experiments(const Scale& scale) {
  return heap_sweep(scale, {"hybrid", "insertion"});
}

// Octane's tree of 8,000 nodes is 32 MiB.
Experiments splay_experiments(const Scale& scale) {
  return headroom_sweep(scale, "splay",
                        {{"live", {scale.pick("1MiB", "32MiB", "32MiB")}},
                         {"min_churn", {scale.pick("8MiB", "384MiB", "2GiB")}}});
}

Experiments json_experiments(const Scale& scale) {
  return headroom_sweep(scale, "json",
                        {{"live", {scale.pick("256KiB", "16MiB", "16MiB")}},
                         {"passes", {scale.pick("8", "24", "120")}}});
}

// One task that allocates and one that doesn't, with a worker for each.
Experiments timeline_experiments(const Scale& scale) {
  return {{.workload = "garbage",
           .tracers = {"compact"},
           .probes = "trace",
           .sweeps = {{"live", {scale.pick("2MiB", "16MiB", "16MiB")}},
                      {"min_churn", {scale.pick("16MiB", "256MiB", "1GiB")}},
                      {"workers", {"2"}},
                      {"fibers", {"1"}},
                      {"spinners", {"1"}},
                      {"budget", {scale.pick("4MiB", "16MiB", "64MiB")}},
                      {"noise", {"off"}}}}};
}

// A small heap, for many stops.
Experiments safepoint_experiments(const Scale& scale) {
  return {{.workload = "garbage",
           .collectors = with({"stw", "concurrent"}, scale.more_collectors),
           .probes = "safepoint",
           .sweeps = {{"live", {scale.pick("1MiB", "4MiB", "4MiB")}},
                      {"min_churn", {scale.pick("8MiB", "768MiB", "2GiB")}},
                      {"workers", {"2"}},
                      {"noise", {"off"}}},
           .repetitions = scale.pick(1U, 3U, 9U)}};
}

// So light a load that workers sleep between requests.
Experiments herd_experiments(const Scale& scale) {
  return {{.workload = "server",
           .probes = "herd",
           .sweeps = {{"rate", {"2000"}},
                      {"requests", {scale.pick("40", "1000", "4000")}},
                      {"fibers", {"20"}},
                      {"live", {"256KiB"}},
                      {"noise", {"off"}},
                      {"workers", scale.pick<Strings>({"2", "6"}, {"2", "4", "6", "8"},
                                                      {"2", "4", "6", "8", "16"})},
                      {"wake", {"all", "one"}}},
           .repetitions = scale.pick(1U, 1U, 5U)}};
}

}  // namespace tare::figures
