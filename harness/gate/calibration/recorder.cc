#include "harness/gate/calibration/recorder.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <utility>

#include "harness/gate/calibration/load.h"
#include "harness/gate/planning/programs.h"
#include "harness/gate/planning/sides.h"
#include "harness/gate/sampling/paired_study.h"
#include "harness/launch/interrupt.h"
#include "harness/machine/cpu_model.h"
#include "harness/machine/machine.h"
#include "runtime/base/affinity.h"
#include "runtime/base/files.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"
#include "runtime/base/random.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

constexpr const char* kOwnBenchmark = "tare-calibration-benchmark";
constexpr double kLongPairTimeoutS = 600;

// Real builds are separate files, and the physical placement of a file's cached pages can make it
// consistently faster. To include that effect, NEW is a copy of the benchmark, unless the scratch
// folder forbids execution.
BothSides<Strings> own_commands(const ScratchFolder& scratch, double slowdown_percent) {
  const std::string original = launch::Registry::helper(kOwnBenchmark);
  std::string copy = path_from(scratch.path(), kOwnBenchmark);
  write_file_atomically(copy, read_file(original, 256 * kMiB));
  if (chmod(copy.c_str(), S_IRWXU) != 0 || access(copy.c_str(), X_OK) != 0) copy = original;
  return {Strings{original, "--extra-work=0"},
          Strings{copy, fmt::format("--extra-work={}", slowdown_percent)}};
}

std::string machine_name(std::size_t cpus) {
  const std::string model = machine::cpu_model_in(kernel_text("/proc/cpuinfo"), allowed_cpus());
  return fmt::format("{} × {}", cpus, model.empty() ? "an unknown CPU" : model);
}

void require_one_benchmark(const Comparison& comparison) {
  Strings names;
  for (const Benchmark& benchmark : comparison.benchmarks) {
    if (!benchmark.lengthens) names.push_back(benchmark.identity[kNew].name);
  }
  for (const Row& row : comparison.rows) {
    if (row.verdict == Verdict::kPass) continue;
    const std::string cause = fmt::format("{}: {}", row.name, join(row.notes, "; "));
    throw UsageError(cause, "calibrating needs one benchmark that runs, and time for many pairs");
  }
  if (names.size() != 1) {
    throw UsageError(fmt::format("calibrating takes one benchmark, and there are {}", names.size()),
                     "choose one with --filter: " + join(names));
  }
}

// Runs pairs of one trial until `on_pair` returns false or the time runs out.
class Repeater final : public PairedStudy {
 public:
  Repeater(const Comparison& comparison, std::size_t trial,
           std::function<bool(const Pair&)> on_pair)
      : PairedStudy(comparison), trial_(trial), on_pair_(std::move(on_pair)) {}

  void play(const RunContext& context, Random& random) {
    play_rounds(*this, random.next(), [&] { return context.deadline.elapsed_s(); });
  }

 private:
  std::vector<measure::Round> useful_rounds(const measure::Costs& /*costs*/) override {
    if (!wants_more_) return {};
    return {{.blocks = {block_of(trial_)}}};
  }

  std::optional<std::size_t> begin_pair(std::size_t /*trial*/) override { return pairs_++; }

  void record(std::size_t /*trial*/, Pair pair) override {
    for (const Side side : kSides) {
      if (pair[side].status != results::Status::kOk) {
        throw std::runtime_error(failure_of(side, pair[side]));
      }
    }
    wants_more_ = on_pair_(pair);
  }

  std::size_t trial_;
  std::function<bool(const Pair&)> on_pair_;
  std::size_t pairs_ = 0;
  bool wants_more_ = true;
};

// Times one pair of long processes, and extends the deadline by that time. Returns 0 if the
// benchmark has no long processes.
double time_long_pair(const Comparison& comparison, RunContext& context, Random& random) {
  if (!comparison.is_long(comparison.trials.size() - 1)) return 0;
  const double max_time_s = context.deadline.max_time_s();
  const double start_s = context.deadline.elapsed_s();
  context.deadline.move_to(max_time_s + kLongPairTimeoutS);
  Repeater(comparison, comparison.trials.size() - 1, [](const Pair&) {
    return false;
  }).play(context, random);
  const double taken_s = context.deadline.elapsed_s() - start_s;
  context.deadline.move_to(max_time_s + taken_s);
  return taken_s;
}

void record_pairs(const Comparison& comparison, RunContext& context, Random& random, Stream& stream,
                  reports::Progress::State progress) {
  const double others_s = progress.left_s.value_or(0);
  const std::size_t earlier_s = progress.done;
  double start_s = context.deadline.elapsed_s();
  Repeater(comparison, 0, [&](const Pair& pair) {
    const double end_s = context.deadline.elapsed_s();
    RecordedPair recorded{.seconds = end_s - std::exchange(start_s, end_s)};
    for (const Side side : kSides) {
      for (std::size_t at = 0; at < kRecordedMetrics.size(); ++at) {
        const Metric* metric = results::find(pair[side].metrics, kRecordedMetrics[at]);
        if (metric != nullptr) recorded.figures[side][at] = metric->value;
      }
    }
    stream.pairs.push_back(recorded);
    progress.done = earlier_s + static_cast<std::size_t>(end_s);
    progress.left_s = others_s + context.deadline.left_s();
    context.progress.update(progress);
    return true;
  }).play(context, random);
}

}  // namespace

Recording Recorder::record(const Recording& earlier) const {
  const launch::InterruptGuard guard;
  const std::size_t cpu_count = machine::usable_cpus(cpus).size();
  Recording recording{.machine = machine_name(cpu_count), .is_loaded = load};
  const std::vector<double> slowdowns = program ? std::vector{0.0} : slowdowns_percent;
  const double share_s =
      seconds / static_cast<double>(std::ssize(slowdowns) + std::ranges::count(slowdowns, 0.0));
  const std::size_t other_cpus = machine::usable_cpus({}).size() - 1;
  if (load && other_cpus == 0) {
    throw UsageError("--load needs another CPU, and this process may use only one", "leave it out");
  }
  const std::list<Load> loads(load ? other_cpus : 0);
  Random random(seed);

  double spent_s = 0;
  for (const double slowdown : slowdowns) {
    RunContext context(slowdown == 0 ? 2 * share_s : share_s);
    context.cpus = cpus;
    const ScratchFolder scratch;
    const BothSides<Strings> commands =
        program
            ? BothSides<Strings>{Strings{program_path(*program)}, Strings{program_path(*program)}}
            : own_commands(scratch, slowdown);
    const std::string label = program.value_or(kOwnBenchmark);
    const double start_s = context.deadline.elapsed_s();
    const Comparison comparison =
        comparison_of_programs({{commands}},
                               {.sides = {label, label},
                                .request = {.max_time_s = context.deadline.max_time_s()},
                                .filter = filter},
                               context);
    require_one_benchmark(comparison);
    recording.start_up_s = std::max(recording.start_up_s, context.deadline.elapsed_s() - start_s);
    recording.benchmark = fmt::format("{} of {}", comparison.benchmarks.front().identity[kNew].name,
                                      label.substr(label.rfind('/') + 1));
    Recording joined{earlier.benchmark, earlier.machine, earlier.is_loaded};
    append(joined, recording, "this recording");

    const double max_time_s = context.deadline.max_time_s();
    if (slowdown == 0) recording.long_pair_s = time_long_pair(comparison, context, random);
    record_pairs(comparison, context, random, recording.streams.emplace_back(Stream{slowdown}),
                 {.done = static_cast<std::size_t>(spent_s),
                  .total = static_cast<std::size_t>(seconds) + 1,
                  .left_s = seconds - spent_s - max_time_s,
                  .doing = slowdown == 0 ? "recording identical programs"
                                         : fmt::format("recording {}% more work", slowdown)});
    spent_s += max_time_s;
  }
  return recording;
}

}  // namespace tare::gate
