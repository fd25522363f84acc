#include "harness/figures/experiments.h"

#include <fmt/core.h>

#include <stdexcept>

#include "reports/stats/median.h"

namespace tare::figures {

Experiments experiments_for(std::string_view figure, const PlanInputs& inputs) {
  constexpr std::pair<std::string_view, Experiments (*)(const PlanInputs&)> kPlanners[] = {
      {"pause-vs-heap", pause_experiments},        {"pause-vs-heap-zoom", pause_zoom_experiments},
      {"headroom-splay", splay_experiments},       {"headroom-json", json_experiments},
      {"gc-timeline", timeline_experiments},       {"binary-vs-text", event_cost_experiments},
      {"events-per-line", event_size_experiments}, {"cache-footprint", footprint_experiments},
      {"non-temporal", non_temporal_experiments},  {"retention", retention_experiments},
      {"line-rate", line_rate_experiments},        {"time-to-safepoint", safepoint_experiments},
      {"thundering-herd", herd_experiments}};
  for (const auto& [name, planner] : kPlanners) {
    if (name == figure) return planner(inputs);
  }
  throw std::logic_error(fmt::format("the figure {} has no experiments", figure));
}

Experiment until_decided(const PlanInputs& inputs, Experiment experiment) {
  experiment.until_decided = inputs.preset != measure::Preset::kSmoke;
  experiment.repetitions = experiment.until_decided ? stats::kLeastSequentialSamples : 1;
  return experiment;
}

Strings with(Strings own, const Strings& more) {
  for (const std::string& name : more) add_once(own, name);
  return own;
}

std::string size_setting(std::uint64_t bytes) {
  for (const auto& [unit, name] : {std::pair{kGiB, "GiB"}, {kMiB, "MiB"}, {kKiB, "KiB"}}) {
    if (bytes % unit == 0) return fmt::format("{}{}", bytes / unit, name);
  }
  return fmt::format("{}", bytes);
}

}  // namespace tare::figures
