#include "harness/gate/sampling/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>
#include <utility>

#include "harness/gate/sampling/outliers.h"
#include "harness/gate/sampling/paired_study.h"
#include "harness/gate/sampling/scoreboard.h"
#include "harness/gate/verdict/rule.h"

namespace tare::gate {
namespace {

// One run can't show whether a figure is exact.
constexpr std::size_t kLeastPairs = 2;
constexpr std::size_t kEndless = std::numeric_limits<std::size_t>::max();
// Long processes wait at most this long for a benchmark's short ones to be decided. They wait
// longer if a row looks like a regression, which would make them needless.
constexpr double kLongProcessesWaitS = 10;
constexpr double kWaitIfOverLimitS = 30;
// Long processes continue only when a regression is suspected, so they get this many times the time
// of the other kinds of trial.
constexpr double kLongProcessesPriority = 4;

constexpr const char* kNoTimeForLongProcesses =
    "the time ran out before a long process could look for rare costs and leaks: raise --max-time";

class Sampler final : public PairedStudy {
 public:
  Sampler(const Comparison& comparison, const Policy& policy, const Sampling& sampling)
      : PairedStudy(comparison), sampling_(sampling), board_(comparison, policy, sampling.shards) {}

  Rows sample() {
    const measure::Played played = play_rounds(*this, sampling_.seed, sampling_.elapsed_s);
    costs_ = played.costs;
    if (!played.ran_out_of_time) return rows("the gate stopped at its first failure");
    pending_rows_ = board_.look(Look::kLast);
    return rows(kNoTimeToMeasure);
  }

 private:
  static bool is_open(const PendingRow& pending) {
    return pending.row.verdict == Verdict::kInconclusive;
  }

  bool has_failed_fast() const {
    return sampling_.fail_fast &&
           (worst_of(comparison().rows) >= Verdict::kRegression ||
            std::ranges::any_of(pending_rows_, [](const PendingRow& pending) {
              return pending.row.verdict >= Verdict::kRegression;
            }));
  }

  // The index of the benchmark that the trial times, in short processes or in long ones.
  std::size_t benchmark_of(std::size_t trial) const {
    const std::size_t own = comparison().trials[trial].benchmark;
    return comparison().benchmarks[own].lengthens.value_or(own);
  }

  // For each benchmark, whether it has a regression or an invalid row.
  std::vector<bool> failed_benchmarks() const {
    std::vector<bool> failed(comparison().benchmarks.size());
    for (const PendingRow& pending : pending_rows_) {
      if (pending.row.verdict < Verdict::kRegression || pending.trials.empty()) continue;
      failed[benchmark_of(pending.trials.front())] = true;
    }
    for (std::size_t trial = 0; trial < comparison().trials.size(); ++trial) {
      if (board_.is_void(trial)) failed[benchmark_of(trial)] = true;
    }
    return failed;
  }

  // For each trial, how many more pairs its rows expect to need.
  std::vector<std::size_t> pairs_wanted() const {
    std::vector<std::size_t> wanted(comparison().trials.size());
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
      if (has_failed || comparison().trials[trial].is_simulated) least = kLeastPairs;
      if (comparison().is_long(trial)) least = 1;
      wanted[trial] = std::max(wanted[trial], least - std::min(least, board_.pairs_of(trial)));
      if (board_.is_void(trial) || (has_failed && comparison().is_long(trial))) wanted[trial] = 0;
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
      seconds +=
          spent_s(trial, costs_) / pairs * static_cast<double>(std::min(rounds, wanted[trial]));
    }
    return seconds;
  }

  // For each benchmark, whether its long processes must wait.
  std::vector<bool> still_in_short_processes() const {
    std::vector<bool> is_waiting(comparison().benchmarks.size());
    const auto await = [&](std::size_t trial, double most_s) {
      if (comparison().is_long(trial) || spent_s(trial, costs_) >= most_s) return;
      is_waiting[benchmark_of(trial)] = true;
    };
    for (std::size_t trial = 0; trial < comparison().trials.size(); ++trial) {
      if (board_.pairs_of(trial) < kLeastPairs) await(trial, kLongProcessesWaitS);
    }
    for (const PendingRow& pending : pending_rows_) {
      if (!is_open(pending)) continue;
      const Row& row = pending.row;
      const bool is_over_limit = row.estimate && worsening(row).value > allowance(row);
      for (const std::size_t trial : pending.trials) {
        await(trial, is_over_limit ? kWaitIfOverLimitS : kLongProcessesWaitS);
      }
    }
    return is_waiting;
  }

  // One round for each kind of trial. A kind goes first until its trials have their least pairs.
  std::vector<measure::Round> useful_rounds(const measure::Costs& costs) override {
    costs_ = costs;
    if (std::exchange(has_played_, true)) pending_rows_ = board_.look(Look::kInterim);
    if (has_failed_fast()) return {};
    enum Kinds : std::uint8_t { kSimulated, kTimed, kLong, kKinds };
    std::vector<measure::Round> rounds(kKinds, {.rank = 1});
    const std::vector<std::size_t> wanted = pairs_wanted();
    const std::vector<bool> is_waiting = still_in_short_processes();
    for (std::size_t trial = 0; trial < wanted.size(); ++trial) {
      const bool is_long = comparison().is_long(trial);
      measure::Round& round = rounds[is_long                                   ? kLong
                                     : comparison().trials[trial].is_simulated ? kSimulated
                                                                               : kTimed];
      round.had += spent_s(trial, costs_) / (is_long ? kLongProcessesPriority : 1);
      if (wanted[trial] == 0 || (is_long && is_waiting[benchmark_of(trial)])) continue;
      round.blocks.push_back(block_of(trial));
      if (!is_long && board_.pairs_of(trial) < kLeastPairs) round.rank = 0;
    }
    for (measure::Round& round : rounds) {
      if (round.rank == 0) round.had = 0;
    }
    end_s_ = std::min(sampling_.max_time_s, sampling_.elapsed_s() + seconds_for(kEndless, wanted));
    return rounds;
  }

  std::optional<std::size_t> begin_pair(std::size_t index) override {
    if (board_.is_void(index)) return std::nullopt;
    const std::size_t number = board_.pairs_of(index);
    if (!sampling_.show_progress) return number;
    const Trial& trial = comparison().trials[index];
    const Benchmark& benchmark = comparison().benchmarks[trial.benchmark];
    const auto open = static_cast<std::size_t>(std::ranges::count_if(pending_rows_, is_open));
    sampling_.show_progress(
        {.done = pending_rows_.size() - open,
         .total = pending_rows_.size() + (number == 0 ? comparison().trials.size() : 0),
         .left_s = (number < kLeastPairs ? sampling_.max_time_s : end_s_) - sampling_.elapsed_s(),
         .doing = fmt::format("{} {}pair {} of {}", trial.is_simulated ? "simulating" : "timing",
                              benchmark.lengthens ? "long " : "", number + 1,
                              benchmark.identity[kNew].name)});
    return number;
  }

  void record(std::size_t trial, Pair pair) override { board_.record(trial, std::move(pair)); }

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
    Rows rows = comparison().rows;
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
      if (comparison().is_long(trial) && has_failed_fast()) continue;
      is_listed[benchmark] = true;
      rows.push_back(
          unmeasured_row(comparison().benchmarks[benchmark].identity[kNew].name,
                         comparison().is_long(trial) ? kNoTimeForLongProcesses : why_unmeasured));
    }
    return rows;
  }

  const Sampling& sampling_;
  Scoreboard board_;
  measure::Costs costs_;  // As of the last round.
  bool has_played_ = false;
  double end_s_ = 0;  // When the open rows are expected to be decided.
  std::vector<PendingRow> pending_rows_;
};

}  // namespace

Rows sample(const Comparison& comparison, const Policy& policy, const Sampling& sampling) {
  return Sampler(comparison, policy, sampling).sample();
}

}  // namespace tare::gate
