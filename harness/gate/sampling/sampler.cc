#include "harness/gate/sampling/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <tuple>

#include "harness/gate/sampling/outliers.h"
#include "harness/gate/sampling/scoreboard.h"

namespace tare::gate {
namespace {

// One run can't show whether a figure is exact.
constexpr std::size_t kLeastPairs = 2;
constexpr std::size_t kEndless = std::numeric_limits<std::size_t>::max();
// Long processes wait at most this long for a benchmark's short ones to be decided.
constexpr double kLongProcessesWaitS = 10;
// Long processes continue only when a regression is suspected, so they get this many times the time
// of the other kinds of trial.
constexpr double kLongProcessesPriority = 4;

constexpr const char* kNoTimeForLongProcesses =
    "the time ran out before a long process could look for rare costs and leaks: raise --max-time";

class Sampler {
 public:
  Sampler(const Contest& contest, const Policy& policy, const Sampling& sampling)
      : contest_(contest),
        sampling_(sampling),
        board_(contest, policy, sampling.shards),
        random_(sampling.seed),
        spent_s_(contest.trials.size()) {}

  Rows run() {
    const char* why_unmeasured = "the gate stopped at its first failure";
    try {
      for (auto round = next_round(); !round.empty() && !has_failed_fast(); round = next_round()) {
        play(round);
        pending_rows_ = board_.look(Look::kInterim);
      }
    } catch (const OutOfTime&) {
      why_unmeasured = kNoTimeToMeasure;
      pending_rows_ = board_.look(Look::kLast);
    }
    return rows(why_unmeasured);
  }

 private:
  static bool is_open(const PendingRow& pending) {
    return pending.row.verdict == Verdict::kInconclusive;
  }

  bool has_failed_fast() const {
    return sampling_.fail_fast &&
           (worst_of(contest_.rows) >= Verdict::kRegression ||
            std::ranges::any_of(pending_rows_, [](const PendingRow& pending) {
              return pending.row.verdict >= Verdict::kRegression;
            }));
  }

  // The index of the benchmark that the trial times, in short processes or in long ones.
  std::size_t benchmark_of(std::size_t trial) const {
    const std::size_t own = contest_.trials[trial].benchmark;
    return contest_.benchmarks[own].lengthens.value_or(own);
  }

  // For each benchmark, whether it has a regression or an invalid row.
  std::vector<bool> failed_benchmarks() const {
    std::vector<bool> failed(contest_.benchmarks.size());
    for (const PendingRow& pending : pending_rows_) {
      if (pending.row.verdict < Verdict::kRegression || pending.trials.empty()) continue;
      failed[benchmark_of(pending.trials.front())] = true;
    }
    for (std::size_t trial = 0; trial < contest_.trials.size(); ++trial) {
      if (board_.is_void(trial)) failed[benchmark_of(trial)] = true;
    }
    return failed;
  }

  // For each trial, how many more pairs its rows expect to need.
  std::vector<std::size_t> pairs_wanted() const {
    std::vector<std::size_t> wanted(contest_.trials.size());
    for (const PendingRow& pending : pending_rows_) {
      if (!is_open(pending)) continue;
      for (const std::size_t trial : pending.trials) {
        wanted[trial] = std::max(wanted[trial], pairs_wanted_by(pending));
      }
    }
    const std::vector<bool> failed = failed_benchmarks();
    for (std::size_t trial = 0; trial < wanted.size(); ++trial) {
      const bool has_failed = failed[benchmark_of(trial)];
      std::size_t least = kPairsToMeetFaults;
      if (has_failed || contest_.trials[trial].is_simulated) least = kLeastPairs;
      if (contest_.is_long(trial)) least = 1;
      wanted[trial] = std::max(wanted[trial], least - std::min(least, board_.pairs_of(trial)));
      if (board_.is_void(trial) || (has_failed && contest_.is_long(trial))) wanted[trial] = 0;
    }
    return wanted;
  }

  static std::size_t pairs_wanted_by(const PendingRow& pending) {
    return pending.samples_needed ? *pending.samples_needed - pending.row.samples : kEndless;
  }

  // How long that many more rounds would take, as trials drop out of them.
  double seconds_for(std::size_t rounds, const std::vector<std::size_t>& wanted) const {
    double seconds = 0;
    for (std::size_t trial = 0; trial < wanted.size(); ++trial) {
      const auto pairs = static_cast<double>(std::max<std::size_t>(board_.pairs_of(trial), 1));
      seconds += spent_s_[trial] / pairs * static_cast<double>(std::min(rounds, wanted[trial]));
    }
    return seconds;
  }

  // For each benchmark, whether its long processes must wait.
  std::vector<bool> still_in_short_processes() const {
    std::vector<bool> is_waiting(contest_.benchmarks.size());
    const auto await = [&](std::size_t trial) {
      if (contest_.is_long(trial) || spent_s_[trial] >= kLongProcessesWaitS) return;
      is_waiting[benchmark_of(trial)] = true;
    };
    for (std::size_t trial = 0; trial < contest_.trials.size(); ++trial) {
      if (board_.pairs_of(trial) < kLeastPairs) await(trial);
    }
    for (const PendingRow& pending : pending_rows_) {
      if (is_open(pending)) std::ranges::for_each(pending.trials, await);
    }
    return is_waiting;
  }

  std::vector<std::size_t> next_round() {
    struct Queue {
      std::vector<std::size_t> round;
      double spent_s = 0;
      bool is_new = false;
    };
    std::array<Queue, 3> queues;
    auto& [simulated, timed, lengthened] = queues;
    const std::vector<std::size_t> wanted = pairs_wanted();
    const std::vector<bool> is_waiting = still_in_short_processes();
    for (std::size_t trial = 0; trial < wanted.size(); ++trial) {
      const bool is_long = contest_.is_long(trial);
      Queue& queue = is_long ? lengthened : contest_.trials[trial].is_simulated ? simulated : timed;
      queue.spent_s += spent_s_[trial] / (is_long ? kLongProcessesPriority : 1);
      if (wanted[trial] == 0 || (is_long && is_waiting[benchmark_of(trial)])) continue;
      queue.round.push_back(trial);
      queue.is_new = queue.is_new || (!is_long && board_.pairs_of(trial) < kLeastPairs);
    }
    std::vector<std::size_t> round =
        std::ranges::min_element(queues, {}, [](const Queue& queue) {
          return std::tuple(queue.round.empty(), !queue.is_new, queue.is_new ? 0 : queue.spent_s);
        })->round;
    for (auto left = static_cast<std::uint32_t>(round.size()); left > 1; --left) {
      std::swap(round[left - 1], round[random_.below(left)]);
    }
    return round;
  }

  void play(const std::vector<std::size_t>& round) {
    const double end_s = std::min(sampling_.max_time_s,
                                  sampling_.elapsed_s() + seconds_for(kEndless, pairs_wanted()));
    const auto open = static_cast<std::size_t>(std::ranges::count_if(pending_rows_, is_open));
    for (const std::size_t index : round) {
      if (board_.is_void(index)) continue;
      const Trial& trial = contest_.trials[index];
      const Benchmark& benchmark = contest_.benchmarks[trial.benchmark];
      const std::size_t number = board_.pairs_of(index);
      const double start_s = sampling_.elapsed_s();
      if (sampling_.show_progress) {
        sampling_.show_progress(
            {.done = pending_rows_.size() - open,
             .total = number == 0 ? pending_rows_.size() + round.size() : pending_rows_.size(),
             .left_s = (number < kLeastPairs ? sampling_.max_time_s : end_s) - start_s,
             .doing = fmt::format(
                 "{} {}pair {} of {}", trial.is_simulated ? "simulating" : "timing",
                 benchmark.lengthens ? "long " : "", number + 1, benchmark.identity[kNew].name)});
      }
      board_.record(index, benchmark.has_old ? draw_pair(trial, number, random_)
                                             : Pair{results::Cell{}, trial.run(kNew, number)});
      spent_s_[index] += sampling_.elapsed_s() - start_s;
    }
  }

  Row with_forecast(const PendingRow& pending, const std::vector<std::size_t>& wanted) const {
    Row row = pending.row;
    if (!is_open(pending) || row.samples == 0) return row;
    if (pending.samples_needed) {
      row.seconds_to_decide = sampling_.elapsed_s() + seconds_for(pairs_wanted_by(pending), wanted);
    } else {
      row.notes.emplace_back("it is too near the limit for any time to decide");
    }
    return row;
  }

  Rows rows(const char* why_unmeasured) const {
    Rows rows = contest_.rows;
    const std::vector<std::size_t> wanted = pairs_wanted();
    const std::vector<bool> failed = failed_benchmarks();
    std::vector<bool> is_listed = failed;
    // A row of long processes that doesn't pass takes the place of the short ones' row.
    std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places;
    for (const PendingRow& pending : pending_rows_) {
      const Row row = with_forecast(pending, wanted);
      if (is_open(pending) && !pending.trials.empty()) {
        const std::size_t benchmark = benchmark_of(pending.trials.front());
        if (pending.is_long && failed[benchmark]) continue;
        is_listed[benchmark] = true;
      }
      if (pending.is_long && row.verdict == Verdict::kPass) continue;
      const auto [place, is_first] =
          places.try_emplace({row.name, row.metric, row.origin}, rows.size());
      if (is_first || !pending.is_long) {
        rows.push_back(row);
      } else if (row.verdict > rows[place->second].verdict) {
        rows[place->second] = row;
      }
    }
    for (std::size_t trial = 0; trial < wanted.size(); ++trial) {
      const std::size_t benchmark = benchmark_of(trial);
      if (board_.pairs_of(trial) > 0 || is_listed[benchmark]) continue;
      if (contest_.is_long(trial) && has_failed_fast()) continue;
      is_listed[benchmark] = true;
      rows.push_back(
          unmeasured_row(contest_.benchmarks[benchmark].identity[kNew].name,
                         contest_.is_long(trial) ? kNoTimeForLongProcesses : why_unmeasured));
    }
    return rows;
  }

  const Contest& contest_;
  const Sampling& sampling_;
  Scoreboard board_;
  Random random_;
  std::vector<double> spent_s_;  // On each trial.
  std::vector<PendingRow> pending_rows_;
};

}  // namespace

Rows sample(const Contest& contest, const Policy& policy, const Sampling& sampling) {
  return Sampler(contest, policy, sampling).run();
}

}  // namespace tare::gate
