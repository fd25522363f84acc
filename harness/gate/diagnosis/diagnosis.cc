#include "harness/gate/diagnosis/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/gate/diagnosis/culprits.h"
#include "harness/gate/diagnosis/layout.h"
#include "harness/gate/verdict/rule.h"
#include "reports/formats/text.h"
#include "reports/model/labels/cells.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

constexpr double kLeastOvertimeS = 20;
constexpr double kOvertimeShare = 0.1;  // Of --max-time.
// Sampling stops at this many samples a side, or after this many pairs, or this long.
constexpr int kMostSampledPairs = 30;
constexpr double kEnoughSamples = 12'000;
constexpr double kMostSamplingS = 4;
// If waiting added this many times what the CPU did, a profile has nothing to show.
constexpr double kLeastWaitingOverCpu = 4;
// Past this many benchmarks, a regression is too wide for its culprits to be news.
constexpr std::size_t kMostDiagnosed = 20;
// Long processes show a cost of their own if they slow down by this much more than short ones.
constexpr double kMostLongOverShort = 1.25;

bool is_time_of_work(const std::string& metric) {
  using namespace metrics;
  return contains({kWallNs, kCpuNs, kNsPerEvent, kNetNsPerEvent, kCpuNsPerRequest,
                   kRequestsPerSecond, kInstructions},
                  metric);
}

// 1.1 for a row that is a tenth worse.
std::optional<double> slowdown_of(const Row* row) {
  const std::optional<Bounds> ratio = row != nullptr ? ratio_of(*row) : std::nullopt;
  if (!ratio || ratio->value <= 0) return std::nullopt;
  return row->limit.better == Better::kLower ? ratio->value : 1 / ratio->value;
}

class Diagnosis {
 public:
  // `times` are the benchmark's rows that time its work.
  Diagnosis(const Comparison& comparison, std::size_t benchmark, RunContext& context,
            std::vector<Row*> times)
      : comparison_(comparison), index_(benchmark), context_(context), times_(std::move(times)) {
    for (Row* row : times_) {
      if (row->verdict == Verdict::kRegression) regressed_.push_back(row);
    }
  }

  bool is_needed() const { return !regressed_.empty() && benchmark().run_for_profile; }
  const std::string& name() const { return benchmark().identity[kNew].name; }

  // Returns whether only the layout changed. Throws OutOfTime.
  bool run(ObjectFiles& files) {
    const Slowdown slowdown = split_slowdown();
    if (slowdown.waiting > kLeastWaitingOverCpu * std::abs(slowdown.cpu_ratio - 1)) {
      name_culprits(find_culprits(profiles_, slowdown), slowdown.cpu_ratio, files);
      return false;
    }
    const bool is_sampled = sample(files);
    if (!is_sampled && !simulate()) {
      note(
          "no profile says where: perf_event_open is not allowed here, and valgrind can't stand "
          "in");
      return false;
    }
    for (const Side side : kSides) {
      profiles_[side] = by_function(is_sampled ? samples_[side] : simulated_[side].cycles, files);
    }
    std::vector<Culprit> culprits = find_culprits(profiles_, slowdown);
    if (!is_sampled) note("its culprits are from a simulated profile");
    // They stand if the time runs out below.
    name_culprits(culprits, slowdown.cpu_ratio, files);
    const bool is_outside_code =
        slowdown.waiting > 0 || (!culprits.empty() && culprits.front().function == kInKernel);
    if (is_outside_code) return false;
    if (!is_only_layout(slowdown.cpu_ratio, files)) {
      drop_moved(culprits, slowdown.cpu_ratio, files);
      name_culprits(culprits, slowdown.cpu_ratio, files);
      return false;
    }
    for (Row* row : times_) {
      if (row->verdict == Verdict::kPass) continue;
      row->kind = Kind::kShown;
      row->verdict = Verdict::kPass;
      row->culprits.clear();
      row->notes.emplace_back(
          "the time moved and the work done did not: the same machine code ran as many "
          "instructions, at other addresses");
    }
    return true;
  }

 private:
  const Benchmark& benchmark() const { return comparison_.benchmarks[index_]; }

  // Null if the benchmark has no long processes.
  const Trial* long_trial() const {
    const auto found = std::ranges::find_if(comparison_.trials, [&](const Trial& trial) {
      return comparison_.benchmarks[trial.benchmark].lengthens == index_;
    });
    return found != comparison_.trials.end() ? &*found : nullptr;
  }

  // Such a cost is rare, and so needs a long process to show in a profile.
  bool is_only_in_long_processes() const {
    const Trial* trial = long_trial();
    return trial != nullptr && contains(regressed_.front()->notes, trial->notes.front());
  }

  const Row* row_of(std::string_view metric) const {
    const auto found =
        std::ranges::find_if(times_, [&](const Row* row) { return row->metric == metric; });
    return found != times_.end() ? *found : nullptr;
  }

  void note(const std::string& text) {
    for (Row* row : regressed_) row->notes.push_back(text);
  }

  void name_culprits(std::vector<Culprit> culprits, double ratio, ObjectFiles& files) {
    for (Culprit& culprit : culprits) place_in_source(culprit, profiles_, ratio, files);
    for (Row* row : regressed_) row->culprits = culprits;
  }

  // A change to one function shifts others, which may slow them more than it did itself.
  void drop_moved(std::vector<Culprit>& culprits, double ratio, ObjectFiles& files) {
    std::vector<Culprit> changed = culprits;
    double moved_share = 0;
    std::erase_if(changed, [&](const Culprit& culprit) {
      const Strings function{culprit.function};
      const bool has_moved = culprits.size() > 1 && has_only_moved(function, profiles_, files) &&
                             simulate() && does_same_work(function, simulated_, ratio, files);
      if (has_moved) moved_share += culprit.share;
      return has_moved;
    });
    if (changed.empty() || changed.size() == culprits.size()) return;
    culprits = std::move(changed);
    note(fmt::format(
        "{:.0f}% of the added time is in functions whose code only moved, and those are not named",
        100 * moved_share));
  }

  // Wall time that grew far more than CPU time was spent waiting.
  Slowdown split_slowdown() const {
    const double worst = slowdown_of(regressed_.front()).value_or(1);
    const Row* per_request = row_of(metrics::kCpuNsPerRequest);
    const Row* cpu = per_request != nullptr ? per_request : row_of(metrics::kCpuNs);
    if (cpu == nullptr || regressed_.front()->kind == Kind::kExact) return {worst};
    const double cpu_ratio = slowdown_of(cpu).value_or(worst);
    if (cpu_ratio - 1 >= (worst - 1) / 2) return {cpu_ratio};
    return {cpu_ratio, worst - std::max(cpu_ratio, 1.0)};
  }

  bool sample(ObjectFiles& files) {
    const double start_s = context_.deadline.elapsed_s();
    const auto has_enough = [&](const Profile& profile) {
      double count = 0;
      for (const auto& [address, samples] : profile) count += samples;
      return count >= kEnoughSamples;
    };
    int pairs = 0;
    do {
      context_.choose_start_cpu();
      for (const Side side : kSides) {
        const auto run = [&] {
          is_only_in_long_processes() ? long_trial()->run(side, 0)
                                      : benchmark().run_for_profile(side, {});
        };
        if (!sample_programs(context_, files, samples_[side], run)) return false;
        context_.deadline.check();
      }
    } while (!std::ranges::all_of(samples_, has_enough) && ++pairs < kMostSampledPairs &&
             context_.deadline.elapsed_s() - start_s < kMostSamplingS);
    return true;
  }

  bool simulate() {
    for (const Side side : kSides) {
      if (!simulated_[side].cycles.empty()) continue;
      const ScratchFolder folder;
      const Strings profiler = callgrind_profiler(folder);
      if (profiler.empty() || !benchmark().runs_under_callgrind) return false;
      const results::Cell cell = benchmark().run_for_profile(side, profiler);
      context_.deadline.check();
      if (cell.status != results::Status::kOk) return false;
      simulated_[side] = read_callgrind_profiles(folder);
    }
    return true;
  }

  // The sampler gave up on the benchmark's long processes when it failed, so they get one pair now.
  bool long_processes_agree(double ratio) const {
    const Trial* trial = long_trial();
    if (trial == nullptr) return true;
    const Pair pair{trial->run(kOld, 0), trial->run(kNew, 0)};
    const auto grew = [&](const MetricInfo& metric, double factor) {
      return reports::value_of(pair[kNew], metric).value_or(HUGE_VAL) >
             factor * reports::value_of(pair[kOld], metric).value_or(0) + metric.gate.floor;
    };
    return !grew(metrics::kWallNs, kMostLongOverShort * ratio) &&
           !grew(metrics::kMemoryGrowthBytes, 2);
  }

  bool is_only_layout(double ratio, ObjectFiles& files) {
    const Strings hot = hot_functions(profiles_);
    const auto is_count = [](const Row* row) { return row->metric == metrics::kInstructions.key; };
    if (std::ranges::any_of(regressed_, is_count) || is_only_in_long_processes() ||
        !hold_the_slowdown(hot, profiles_, ratio) || !has_only_moved(hot, profiles_, files))
      return false;
    if (!simulate()) {
      note(
          "its hot functions have the same machine code at other addresses, so this may be only "
          "layout; that takes Callgrind to tell");
      return false;
    }
    return does_same_work(hot, simulated_, ratio, files) && long_processes_agree(ratio);
  }

  const Comparison& comparison_;
  std::size_t index_;
  RunContext& context_;
  std::vector<Row*> times_;
  std::vector<Row*> regressed_;
  BothSides<Profile> samples_;
  BothSides<SimulatedProfile> simulated_;
  BothSides<FunctionProfile> profiles_;
};

}  // namespace

void diagnose(const Comparison& comparison, RunContext& context, Rows& rows, Strings& notices) {
  std::map<std::string, std::vector<Row*>> times;  // By benchmark.
  for (Row& row : rows) {
    if (row.scale != Scale::kValue && is_time_of_work(row.metric)) times[row.name].push_back(&row);
  }
  std::vector<Diagnosis> needed;
  for (std::size_t index = 0; index < comparison.benchmarks.size(); ++index) {
    const Diagnosis diagnosis(comparison, index, context,
                              times[comparison.benchmarks[index].identity[kNew].name]);
    if (!comparison.benchmarks[index].lengthens && diagnosis.is_needed())
      needed.push_back(diagnosis);
  }
  const double max_time_s = context.deadline.max_time_s();
  context.deadline.move_to(max_time_s + std::max(kLeastOvertimeS, kOvertimeShare * max_time_s));
  ObjectFiles files;
  Strings moved;
  std::size_t done = 0;
  try {
    for (; done < needed.size() && done - moved.size() < kMostDiagnosed; ++done) {
      context.progress.update(
          {.done = done, .total = needed.size(), .doing = "profiling " + needed[done].name()});
      if (needed[done].run(files)) moved.push_back(needed[done].name());
    }
  } catch (const OutOfTime&) {
    notices.emplace_back(
        "The time ran out while regressions were being profiled: raise --max-time.");
  }
  context.deadline.move_to(max_time_s);
  if (done < needed.size()) {
    notices.push_back(
        fmt::format("The profile is unfinished for {} of the {} whose time regressed.",
                    needed.size() - done, reports::count_of(needed.size(), "benchmark")));
  }
  if (!moved.empty()) {
    notices.push_back(fmt::format(
        "In {}, the time moved but the work done did not. The linker only put the same code "
        "elsewhere, so that is shown and not gated.",
        reports::join_as_prose(moved)));
  }
}

}  // namespace tare::gate
