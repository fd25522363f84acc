#include "harness/gate/calibration/recorder.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "harness/gate/calibration/load.h"
#include "harness/gate/contest/contestants.h"
#include "harness/gate/contest/programs.h"
#include "harness/launch/interrupt.h"
#include "harness/machine/cpu_model.h"
#include "harness/machine/machine.h"
#include "runtime/base/affinity.h"
#include "runtime/base/files.h"
#include "runtime/base/kernel_files.h"
#include "runtime/base/paths.h"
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

void require_one_benchmark(const Contest& contest) {
  Strings names;
  for (const Benchmark& benchmark : contest.benchmarks) {
    if (!benchmark.lengthens) names.push_back(benchmark.identity[kNew].name);
  }
  for (const Row& row : contest.rows) {
    if (row.verdict == Verdict::kPass) continue;
    const std::string cause = fmt::format("{}: {}", row.name, join(row.notes, "; "));
    throw UsageError(cause, "calibrating needs one benchmark that runs, and time for many pairs");
  }
  if (names.size() != 1) {
    throw UsageError(fmt::format("calibrating takes one benchmark, and there are {}", names.size()),
                     "choose one with --filter: " + join(names));
  }
}

Pair draw_pair_or_throw(const Trial& trial, std::size_t number, Random& random) {
  Pair pair = draw_pair(trial, number, random);
  for (const Side side : kSides) {
    if (pair[side].status != results::Status::kOk) {
      throw std::runtime_error(failure_of(side, pair[side]));
    }
  }
  return pair;
}

// Times one pair of long processes, and extends the deadline by that time. Returns 0 if the
// benchmark has no long processes.
double time_long_pair(const Contest& contest, Venue& venue, Random& random) {
  if (!contest.is_long(contest.trials.size() - 1)) return 0;
  const double max_time_s = venue.deadline.max_time_s();
  const double start_s = venue.deadline.elapsed_s();
  venue.deadline.move_to(max_time_s + kLongPairTimeoutS);
  draw_pair_or_throw(contest.trials.back(), 0, random);
  const double taken_s = venue.deadline.elapsed_s() - start_s;
  venue.deadline.move_to(max_time_s + taken_s);
  return taken_s;
}

void record_pairs(const Trial& trial, Venue& venue, Random& random, Stream& stream,
                  reports::Progress::State progress) {
  const double others_s = progress.left_s.value_or(0);
  const std::size_t earlier_s = progress.done;
  try {
    for (;;) {
      const double start_s = venue.deadline.elapsed_s();
      progress.done = earlier_s + static_cast<std::size_t>(start_s);
      progress.left_s = others_s + venue.deadline.left_s();
      venue.progress.update(progress);
      const Pair pair = draw_pair_or_throw(trial, stream.pairs.size(), random);
      RecordedPair recorded{.seconds = venue.deadline.elapsed_s() - start_s};
      for (const Side side : kSides) {
        for (std::size_t at = 0; at < kRecordedMetrics.size(); ++at) {
          const Metric* metric = results::find(pair[side].metrics, kRecordedMetrics[at]);
          if (metric != nullptr) recorded.figures[side][at] = metric->value;
        }
      }
      stream.pairs.push_back(recorded);
    }
  } catch (const OutOfTime&) {
    return;
  }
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
    Venue venue(slowdown == 0 ? 2 * share_s : share_s);
    venue.cpus = cpus;
    const ScratchFolder scratch;
    const BothSides<Strings> commands =
        program
            ? BothSides<Strings>{Strings{program_path(*program)}, Strings{program_path(*program)}}
            : own_commands(scratch, slowdown);
    const std::string label = program.value_or(kOwnBenchmark);
    const double start_s = venue.deadline.elapsed_s();
    const Contest contest = contest_of_programs({{commands}},
                                                {.contestants = {label, label},
                                                 .filter = filter,
                                                 .max_time_s = venue.deadline.max_time_s()},
                                                venue);
    require_one_benchmark(contest);
    recording.start_up_s = std::max(recording.start_up_s, venue.deadline.elapsed_s() - start_s);
    recording.benchmark = fmt::format("{} of {}", contest.benchmarks.front().identity[kNew].name,
                                      label.substr(label.rfind('/') + 1));
    Recording joined{earlier.benchmark, earlier.machine, earlier.is_loaded};
    append(joined, recording, "this recording");

    const double max_time_s = venue.deadline.max_time_s();
    if (slowdown == 0) recording.long_pair_s = time_long_pair(contest, venue, random);
    record_pairs(contest.trials.front(), venue, random,
                 recording.streams.emplace_back(Stream{slowdown}),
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
