#include "harness/conform/conform.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/conform/cache.h"
#include "harness/conform/plan.h"
#include "harness/conformance/verdict.h"
#include "harness/launch/interrupt.h"
#include "harness/launch/process.h"
#include "harness/machine/machine.h"
#include "reports/terminal/progress.h"
#include "runtime/base/cgroup.h"
#include "runtime/base/clock.h"
#include "runtime/base/cpu_list.h"

namespace tare::conform {
namespace {

constexpr double kLingerS = 3;
constexpr std::size_t kMostJobs = 8;  // Some checks take hundreds of MiB.

// The start of a `tare conform` command that will find this conformance program.
Strings tare_that_finds(const std::string& program) {
  std::string folder = folder_of(program);
  while (folder.size() > 1 && !launch::has_manifest(folder)) {
    folder = folder_of(folder);
  }
  const std::string beside = folder + "/tare";
  if (path_exists(beside) && !is_folder(beside)) return {beside, "conform"};
  return {own_program_path(), "conform", "--plugins", folder};
}

std::string command_to_repeat(const PlannedCheck& planned, const Options& options) {
  const results::ConformanceCheck& check = planned.check;
  Strings words = tare_that_finds(planned.program);
  words.insert(words.end(), {"--" + check.kind, check.plugin, "--check", check.name, "--seed",
                             std::to_string(check.seed)});
  if (!check.promised) words.emplace_back("--all");
  if (!options.cpus.empty()) {
    words.insert(words.end(), {"--cpus", format_cpu_list(options.cpus)});
  }
  if (options.time_limit_s) {
    words.insert(words.end(), {"--timeout", fmt::format("{}", *options.time_limit_s)});
  }
  return shell_line(words);
}

// Runs every check that has a program, once for each repetition. The processes are numbered, and
// a process's number, its `turn`, gives its check and its seed.
class CheckRunner {
 public:
  // `cache` may be null.
  CheckRunner(std::vector<PlannedCheck>& plan, const Options& options, const PassCache* cache)
      : options_(options), cache_(cache) {
    for (PlannedCheck& planned : plan) {
      if (planned.program.empty()) continue;
      planned.check.detail = kOutOfTime;  // Replaced once the check has run.
      to_run_.push_back(&planned);
    }
  }

  void run(std::size_t jobs) {
    launch::run_processes(
        total(), jobs, [this](std::size_t turn) { return launch(turn); },
        [this](std::size_t turn, const launch::LaunchResult& ended) { record(turn, ended); });
  }

 private:
  std::size_t total() const { return to_run_.size() * options_.repetitions; }
  PlannedCheck& check_of(std::size_t turn) const { return *to_run_[turn % to_run_.size()]; }
  std::uint64_t seed_of(std::size_t turn) const { return options_.seed + turn / to_run_.size(); }
  double elapsed_s() const {
    return static_cast<double>(monotonic_ns() - start_ns_) / kNsPerSecond;
  }
  double time_left_s() const { return options_.max_time_s.value_or(1e9) - elapsed_s(); }

  std::optional<launch::Launch> launch(std::size_t turn) {
    if (time_left_s() <= 0) return std::nullopt;
    const PlannedCheck& planned = check_of(turn);
    reports::Progress::State state{.done = ended_,
                                   .total = total(),
                                   .doing = fmt::format("checking {} {}: {}", planned.check.kind,
                                                        planned.check.plugin, planned.check.name)};
    if (ended_ > 0 && elapsed_s() > 1) {
      state.left_s = std::min(time_left_s(), elapsed_s() * static_cast<double>(total() - ended_) /
                                                 static_cast<double>(ended_));
    }
    progress_.update(std::move(state));
    const Strings command{planned.program,      "--check",          planned.check.kind,
                          planned.check.plugin, planned.check.name, std::to_string(seed_of(turn))};
    return launch::Launch{.command = cache_ != nullptr ? cache_->watching(command) : command,
                          .timeout_s = std::min(planned.time_limit_s, time_left_s()),
                          .cpus = options_.cpus,
                          .each_second = [this] { progress_.refresh(); },
                          .linger_s = kLingerS};
  }

  void record(std::size_t turn, const launch::LaunchResult& ended) {
    using conformance::CheckStatus;
    using results::CheckResult;
    ++ended_;
    PlannedCheck& planned = check_of(turn);
    // A check that was cut short by Options::max_time_s has no result.
    if (ended.timed_out && ended.seconds < planned.time_limit_s) return;
    const std::string how =
        ended.timed_out ? fmt::format("timed out after {} s", planned.time_limit_s) : ended.how;
    const conformance::Verdict verdict = conformance::judge(
        ended.output, {ended.exit_code == 0, how, ended.errors, ended.leftovers});
    results::ConformanceCheck& check = planned.check;
    ++check.runs;
    check.seconds += ended.seconds;
    // A failure prevails over a pass, and a pass over a skip.
    if (verdict.result == CheckStatus::kFail) {
      if (check.failures++ > 0 && check.seed < seed_of(turn)) return;
      check.result = CheckResult::kFail;
      check.seed = seed_of(turn);
      check.command = command_to_repeat(planned, options_);
    } else if (check.result != CheckResult::kSkipped) {
      return;
    } else if (verdict.result == CheckStatus::kPass) {
      check.result = CheckResult::kPass;
    }
    check.detail = without_controls(verdict.detail);
  }

  const Options& options_;
  const PassCache* cache_;
  std::uint64_t start_ns_ = monotonic_ns();
  std::vector<PlannedCheck*> to_run_;
  std::size_t ended_ = 0;
  reports::Progress progress_;
};

}  // namespace

Checks check_plugins(const launch::Registry& registry, const PluginNames& plugins,
                     const Options& options) {
  return run_checks(plan_checks(registry, plugins, options), options);
}

Checks run_checks(std::vector<PlannedCheck> plan, const Options& options) {
  const launch::InterruptGuard guard;
  const std::size_t cpu_count = machine::usable_cpus(options.cpus).size();
  std::optional<PassCache> cache;
  if (options.use_cache && options.repetitions == 1) {
    cache.emplace(plan, options).recall(plan);
  }
  // One more than the CPUs, as some checks mostly sleep.
  const std::size_t busy_cpus = std::min<std::size_t>(cpu_count, usable_cpu_count());
  CheckRunner(plan, options, cache ? &*cache : nullptr)
      .run(options.jobs.value_or(std::min(busy_cpus + 1, kMostJobs)));
  if (cache) {
    cache->remember(plan);
  } else {
    PassCache::forget_failed(plan);
  }
  Checks checks;
  checks.reserve(plan.size());
  for (PlannedCheck& planned : plan) checks.push_back(std::move(planned.check));
  return checks;
}

}  // namespace tare::conform
