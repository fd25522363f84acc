#include "harness/gate/calibration/replay.h"

#include <algorithm>
#include <cmath>

#include "harness/gate/sampling/sampler.h"
#include "harness/measure/rounds/context.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

constexpr std::array<Scenario, 3> kScenarios{{{0, 5, 10}, {10, 5, 10}, {5, 2, 20}}};
constexpr std::array kTolerancesPercent{1.0, 2.0, 3.0, 5.0, 10.0, 20.0, 50.0};
constexpr double kLeastSweepTimeS = 20;
constexpr double kLeastSweepPairs = 50;
constexpr std::size_t kLeastGates = 5;
constexpr double kLeastPassRate = 0.9;

struct RecordingEnded : std::exception {};

results::Cell replayed_cell(const RecordedPair& pair, Side side, double factor) {
  results::Cell cell;
  for (std::size_t at = 0; at < kRecordedMetrics.size(); ++at) {
    const std::optional<double> figure = pair.figures[side][at];
    if (!figure) continue;
    const MetricInfo& row = kRecordedMetrics[at];
    cell.metrics.push_back(row.of(*figure * (row.unit == "ns" && side == kNew ? factor : 1)));
  }
  return cell;
}

// The time limit for trying each tolerance. It gives even a slow benchmark enough pairs to pass.
double tolerance_sweep_time_s(const Recording& recording) {
  const Stream* identical = recording.stream(0);
  if (identical == nullptr || identical->pairs.empty()) return kLeastSweepTimeS;
  double total_s = 0;
  for (const RecordedPair& pair : identical->pairs) total_s += pair.seconds;
  const double pair_s = total_s / static_cast<double>(identical->pairs.size());
  return std::max(kLeastSweepTimeS, std::ceil(recording.start_up_s + recording.long_pair_s +
                                              kLeastSweepPairs * pair_s));
}

bool is_trustworthy(const Tally& tally) {
  return tally.gates() >= kLeastGates && tally.regressions == 0 &&
         static_cast<double>(tally.passes) >= kLeastPassRate * static_cast<double>(tally.gates());
}

}  // namespace

Tally replay(const Recording& recording, const Scenario& scenario) {
  const Stream* stream = recording.stream(scenario.slowdown_percent);
  Tally tally{.scenario = scenario,
              .is_scaled = stream == nullptr && scenario.slowdown_percent != 0};
  if (stream == nullptr) stream = recording.stream(0);
  if (stream == nullptr) return tally;
  const double factor = tally.is_scaled ? 1 + scenario.slowdown_percent / 100 : 1;

  std::size_t next = 0;
  double now_s = 0;
  const auto before_pair = [&] {
    if (next == stream->pairs.size()) throw RecordingEnded();
    now_s += stream->pairs[next++].seconds;
    if (now_s < measure::Deadline::usable_s(scenario.max_time_s)) return;
    now_s = scenario.max_time_s;
    throw OutOfTime();
  };
  const auto run = [&](Side side, std::size_t) {
    return replayed_cell(stream->pairs[next - 1], side, factor);
  };
  const results::Cell identity{.name = recording.benchmark};
  const Comparison comparison{.benchmarks = {{{identity, identity}}},
                              .trials = {{.run = run, .before_pair = before_pair}}};
  const Policy policy{.tolerance = scenario.tolerance_percent / 100};
  try {
    for (;;) {
      now_s = recording.start_up_s;
      // fail_fast only saves pairs here: a row's verdict is final, so the gate's would be the same.
      Verdict verdict =
          worst_of(sample(comparison, policy,
                          {.fail_fast = true, .max_time_s = scenario.max_time_s, .elapsed_s = [&] {
                             return now_s;
                           }}));
      if (verdict == Verdict::kPass && recording.long_pair_s > 0) {
        now_s = std::min(now_s + recording.long_pair_s, scenario.max_time_s);
        if (now_s >= measure::Deadline::usable_s(scenario.max_time_s))
          verdict = Verdict::kInconclusive;
      }
      ++(verdict == Verdict::kPass         ? tally.passes
         : verdict == Verdict::kRegression ? tally.regressions
                                           : tally.inconclusive);
      tally.seconds.push_back(now_s);
    }
  } catch (const RecordingEnded&) {
    std::ranges::sort(tally.seconds);
  }
  return tally;
}

Calibration calibrate(const Recording& recording) {
  Calibration calibration;
  for (const Scenario& scenario : kScenarios)
    calibration.rates.push_back(replay(recording, scenario));
  for (const double tolerance : kTolerancesPercent) {
    calibration.tolerances.push_back(
        replay(recording, {0, tolerance, tolerance_sweep_time_s(recording)}));
  }
  for (auto tally = calibration.tolerances.rbegin();
       tally != calibration.tolerances.rend() && is_trustworthy(*tally); ++tally) {
    // The gates that didn't pass ran to the limit, and so come last.
    calibration.advice = {tally->scenario.tolerance_percent,
                          std::ceil(2 * tally->seconds[tally->passes - 1])};
  }
  return calibration;
}

}  // namespace tare::gate
