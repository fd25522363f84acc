// What each figure measures. reports/figures/ finds these cells again by their settings.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/measure/planning/request.h"
#include "reports/model/results.h"
#include "runtime/base/units.h"
#include "tare/traits.h"

namespace tare::figures {

// All that a plan depends on. None of it changes between a run and its --resume.
struct PlanInputs {
  measure::Preset preset = measure::Preset::kQuick;
  std::uint64_t memory_bytes = 0;  // In the machine, free or not. The runner skips what won't fit.
  std::uint64_t l2_bytes = 0;
  Strings all_tracers;
  Strings more_tracers;  // The user's own.
  Strings more_collectors;

  template <class T>
  T pick(T smoke, T quick, T full) const {
    if (preset == measure::Preset::kSmoke) return smoke;
    if (preset == measure::Preset::kQuick) return quick;
    return full;
  }
};

// Measures every combination of its lists, like a suite's [[run]].
struct Experiment {
  std::string workload;
  Strings tracers{kBaselineTracer};
  Strings collectors{"concurrent"};
  std::string probes = kNoProbes;
  std::vector<results::Named<Strings>> sweeps;
  unsigned repetitions = 1;
  bool until_decided =
      false;  // It gets more repetitions while its figure's verdict is in the noise.
  measure::Simulate simulate = measure::Simulate::kNever;
  std::optional<double> timeout_s;
};
using Experiments = std::vector<Experiment>;

Experiments experiments_for(std::string_view figure, const PlanInputs& inputs);

// The experiment, going on while its figure is undecided. The preset smoke judges no times, so it
// gets one repetition.
Experiment until_decided(const PlanInputs& inputs, Experiment experiment);

// `own`, and then those of `more` that it lacks.
Strings with(Strings own, const Strings& more);
// A size as a parameter takes it, exactly.
std::string size_setting(std::uint64_t bytes);

// In collector_experiments.cc.
Experiments pause_experiments(const PlanInputs& inputs);
Experiments pause_zoom_experiments(const PlanInputs& inputs);
Experiments splay_experiments(const PlanInputs& inputs);
Experiments json_experiments(const PlanInputs& inputs);
Experiments timeline_experiments(const PlanInputs& inputs);
Experiments safepoint_experiments(const PlanInputs& inputs);
Experiments herd_experiments(const PlanInputs& inputs);

// In tracer_experiments.cc.
Experiments event_cost_experiments(const PlanInputs& inputs);
Experiments event_size_experiments(const PlanInputs& inputs);
Experiments footprint_experiments(const PlanInputs& inputs);
Experiments non_temporal_experiments(const PlanInputs& inputs);
Experiments retention_experiments(const PlanInputs& inputs);
Experiments line_rate_experiments(const PlanInputs& inputs);

}  // namespace tare::figures
