#include "harness/measure/execution.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/launch/interrupt.h"
#include "harness/measure/planning/schedule.h"
#include "harness/measure/repetition/repetition.h"
#include "reports/terminal/progress.h"
#include "runtime/base/clock.h"

namespace tare::measure {
namespace {

// Saving and forecasting cost more as a plan grows. Each is held to a small share of the run.
class Throttle {
 public:
  template <class Work>
  void maybe(const Work& work) {
    const std::uint64_t start_ns = monotonic_ns();
    if (start_ns < next_ns_) return;
    work();
    const std::uint64_t took_ns = monotonic_ns() - start_ns;
    next_ns_ = took_ns < kUnnoticedNs ? 0 : start_ns + 10 * took_ns;
  }

 private:
  static constexpr std::uint64_t kUnnoticedNs = kNsPerSecond / 20;
  std::uint64_t next_ns_ = 0;
};

class Execution {
 public:
  Execution(const Plan& plan, const std::vector<unsigned>& cpus, results::Results header,
            std::vector<Measurements>& measured, OutputFolder& folder)
      : plan_(plan),
        measured_(measured),
        folder_(folder),
        results_(std::move(header)),
        steps_(make_schedule(plan, results_.seed)),
        forecast_(plan),
        launcher_{cpus, [this] { progress_.refresh(); }} {}

  results::Results run() {
    for (std::size_t cell = 0; cell < plan_.cells.size(); ++cell) announce_if_void(cell);
    save();
    try {
      for (std::size_t at = 0; at < steps_.size(); ++at) {
        if (at == 0 || steps_[at].group != steps_[at - 1].group) warm_up(at);
        if (is_needed(steps_[at])) take(at);
      }
    } catch (const launch::Interrupted&) {
      save();
      progress_.notice(
          fmt::format("stopped with {} of {} cells finished and saved in {}; add --resume to go on",
                      plan_.cells.size() - results_.missing.size(), plan_.cells.size(),
                      folder_.results_path()));
      throw;
    }
    save();
    folder_.record_finished();
    return std::move(results_);
  }

 private:
  bool is_needed(const Step& step) const {
    const Measurements& measured = measured_[step.cell];
    if (void_[step.cell]) return false;
    if (step.round) return *step.round >= measured.rounds.size();
    return !measured.simulation && needs_simulation(plan_.cells[step.cell], measured);
  }

  // Warms up the whole group before its first step, so that no round is split by warm-ups. A
  // resumed run does so again. A warm-up that goes wrong is recorded, and fails its cell as a round
  // would.
  void warm_up(std::size_t at) {
    for (const std::size_t cell : plan_.groups[steps_[at].group]) {
      const PlannedCell& planned = plan_.cells[cell];
      Measurements& measured = measured_[cell];
      for (unsigned left = planned.warmups; left > 0 && !rounds_done(planned, measured); --left) {
        forecasting_.maybe([&] { show_progress(at); });
        launch::Repetition result = launcher_.run_once(planned);
        if (result.status == results::Status::kOk) continue;
        result.reason = "in a warm-up: " + result.reason;
        folder_.record_round(cell, measured.rounds.size(), result);
        measured.rounds.push_back(std::move(result));
        announce_if_void(cell);
      }
    }
  }

  void take(std::size_t at) {
    const Step& step = steps_[at];
    const PlannedCell& planned = plan_.cells[step.cell];
    Measurements& measured = measured_[step.cell];
    forecasting_.maybe([&] { show_progress(at); });
    const std::uint64_t start_ns = monotonic_ns();
    if (step.round) {
      const bool dumps = planned.keeps_trace && *step.round == 0;
      measured.rounds.push_back(launcher_.time(planned, dumps ? folder_.stage_trace() : ""));
      if (dumps && measured.rounds.back().status == results::Status::kOk) {
        folder_.keep_staged_trace(planned.cell.trace);
      }
      folder_.record_round(step.cell, *step.round, measured.rounds.back());
      announce_first_throttling(planned, measured);
    } else {
      measured.simulation = launcher_.simulate(planned);
      folder_.record_simulation(step.cell, *measured.simulation);
    }
    announce_if_void(step.cell);
    if (!void_[step.cell]) {
      forecast_.observe(step, static_cast<double>(monotonic_ns() - start_ns) / kNsPerSecond);
      if (!step.round && !measured.simulation->reason.empty()) {
        progress_.notice(located(planned.cell.name, measured.simulation->reason));
      }
    }
    if (rounds_done(planned, measured)) saving_.maybe([&] { save(); });
  }

  void announce_if_void(std::size_t cell) {
    const CellStatus found = status_of(plan_.cells[cell], measured_[cell]);
    if (found.status == results::Status::kOk) return;
    void_[cell] = true;
    progress_.notice(fmt::format("{}: {}: {}", plan_.cells[cell].cell.name, to_string(found.status),
                                 found.reason));
  }

  void announce_first_throttling(const PlannedCell& planned, const Measurements& measured) {
    const std::string warning = throttling_warning(measured.rounds.back());
    const auto has_it = [&](const launch::Repetition& round) {
      return throttling_warning(round) == warning;
    };
    if (warning.empty() || std::ranges::count_if(measured.rounds, has_it) > 1) return;
    progress_.notice(located(planned.cell.name, warning));
  }

  void show_progress(std::size_t at) {
    const Step& step = steps_[at];
    reports::Progress::State state{
        .done = steps_.size(), .total = steps_.size(), .doing = plan_.cells[step.cell].cell.name};
    if (!step.round) state.doing += " under Callgrind";
    for (; at < steps_.size(); ++at) {
      if (!is_needed(steps_[at])) continue;
      --state.done;
      if (const auto expected_s = forecast_.expected_s(steps_[at])) {
        state.left_s = state.left_s.value_or(0) + *expected_s;
      }
    }
    progress_.update(std::move(state));
  }

  void save() {
    results_.cells.clear();
    for (const std::vector<std::size_t>& group : plan_.groups) {
      for (results::Cell& cell : summarise_group(plan_, group, measured_))
        results_.cells.push_back(std::move(cell));
    }
    for (results::Cell& cell : results_.cells) {
      if (cell.status != results::Status::kOk || !folder_.has_trace(cell.trace)) cell.trace.clear();
    }
    results_.missing = unfinished_cells(plan_, measured_);
    results::write(results_, folder_.results_path());
  }

  const Plan& plan_;
  std::vector<Measurements>& measured_;
  OutputFolder& folder_;
  results::Results results_;
  std::vector<Step> steps_;
  std::vector<bool> void_ = std::vector<bool>(plan_.cells.size());  // No more is run of these.
  Forecast forecast_;
  reports::Progress progress_;
  Launcher launcher_;
  Throttle saving_;
  Throttle forecasting_;
};

}  // namespace

results::Results execute(const Plan& plan, const std::vector<unsigned>& cpus,
                         results::Results header, std::vector<Measurements>& measured,
                         OutputFolder& folder) {
  return Execution(plan, cpus, std::move(header), measured, folder).run();
}

}  // namespace tare::measure
