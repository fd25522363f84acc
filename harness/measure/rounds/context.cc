#include "harness/measure/rounds/context.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cmath>

#include "harness/launch/process.h"
#include "runtime/base/clock.h"

namespace tare::measure {
namespace {

constexpr double kShutdownS = 0.1;
constexpr double kMostShutdownShare = 0.02;

// A run is killed once it has lasted both this long and this many times the longest earlier run.
constexpr double kHungAfterS = 10;
constexpr double kHungAfterRuns = 50;
// A run that the deadline cuts short counts as hung if it had passed both of these limits.
constexpr double kHungAtDeadlineS = 1;
constexpr double kHungAtDeadlineRuns = 20;

}  // namespace

Deadline::Deadline(double max_time_s) : start_ns_(monotonic_ns()), max_time_s_(max_time_s) {
  launch::set_deadline(left_s());
}

Deadline::~Deadline() { launch::set_deadline(std::nullopt); }

double Deadline::elapsed_s() const {
  return static_cast<double>(monotonic_ns() - start_ns_) / kNsPerSecond;
}

void Deadline::move_to(double max_time_s) {
  max_time_s_ = max_time_s;
  launch::set_deadline(left_s());
}

double Deadline::usable_s(double max_time_s) {
  return max_time_s - std::min(kShutdownS, kMostShutdownShare * max_time_s);
}

void Deadline::check() const {
  if (left_s() <= 0) throw OutOfTime();
}

void RunContext::choose_start_cpu() {
  const auto own = static_cast<unsigned>(std::max(sched_getcpu(), 0));
  start_cpu = cpus.empty() || std::ranges::count(cpus, own) != 0 ? own : cpus.front();
}

Launcher RunContext::launcher() {
  return {cpus, [this] { tick(); }, start_cpu, &setups};
}

void RunContext::tick() {
  progress.refresh();
  if (on_tick) on_tick();
}

results::Cell Watchdog::run(FunctionRef<results::Cell(double)> launch) {
  const Deadline& deadline = context_->deadline;
  deadline.check();
  double timeout_s = patience_.timeout_s;
  if (longest_s_ && !patience_.is_users) {
    timeout_s = std::min(timeout_s, std::max(kHungAfterS, std::ceil(kHungAfterRuns * *longest_s_)));
  }
  const double start_s = deadline.elapsed_s();
  results::Cell cell = launch(timeout_s);
  const double took_s = deadline.elapsed_s() - start_s;
  if (cell.status == results::Status::kOk) {
    if (patience_.is_timed)
      context_->longest_process_s = std::max(context_->longest_process_s, took_s);
    longest_s_ = std::max(longest_s_.value_or(0), took_s);
  } else if (deadline.left_s() <= 0) {
    if (longest_s_ && took_s > std::max(kHungAtDeadlineS, kHungAtDeadlineRuns * *longest_s_)) {
      cell.reason = fmt::format("it hung for the last {:.1f} s, where no run took over {:.2g} s",
                                took_s, *longest_s_);
    } else if (!longest_s_ && patience_.first_run_s && took_s > *patience_.first_run_s) {
      cell.reason = fmt::format(
          "its first run had not ended after {:.1f} s: it hung, or needs more --max-time", took_s);
    } else {
      throw OutOfTime();
    }
  }
  return cell;
}

}  // namespace tare::measure
