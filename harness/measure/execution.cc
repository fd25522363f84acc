#include "harness/measure/execution.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/launch/interrupt.h"
#include "harness/measure/agenda.h"
#include "harness/measure/full_length.h"
#include "harness/measure/min_heap.h"
#include "harness/measure/repetition/preflight.h"
#include "harness/measure/rounds/context.h"
#include "harness/measure/sustainable_rate.h"
#include "reports/model/answers/advice.h"
#include "runtime/base/clock.h"
#include "runtime/base/memory.h"
#include "runtime/base/units.h"

namespace tare::measure {
namespace {

constexpr double kDefaultTimeS = 45;
constexpr double kDefaultFullTimeS = 3600;
constexpr double kMostDefaultTimeOfCommandsS = 540;  // A repetition may take any time.
constexpr double kNoDeadlineS = 1e9;
// Trying cells at full length stops once it has taken this share of a time limit that the user set.
constexpr double kMostShareForFullLength = 0.5;

TimeLimit time_limit_of(const Request& request, const Plan& plan) {
  if (request.max_time_s) return {*request.max_time_s};
  if (request.selection.preset == Preset::kFull) return {kDefaultFullTimeS, true};
  const bool has_commands = std::ranges::any_of(
      plan.cells, [](const PlannedCell& planned) { return planned.users_command != nullptr; });
  return {kDefaultTimeS, true, has_commands ? kMostDefaultTimeOfCommandsS : kNoDeadlineS};
}

// Saving, judging and forecasting cost more as a run grows. Each is held to a small share of the
// run.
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

class Execution final : public Study {
 public:
  Execution(const Job& job, Plan& plan, results::Results header,
            std::vector<Measurements>& measured, OutputFolder& folder)
      : job_(job),
        plan_(plan),
        measured_(measured),
        folder_(folder),
        results_(std::move(header)),
        limit_(time_limit_of(job.request, plan)),
        agenda_(plan, measured, limit_) {
    context_.cpus = job.request.cpus;
    for (std::size_t group = 0; group < plan.groups.size(); ++group) {
      for (const std::size_t cell : plan.groups[group]) group_of_[cell] = group;
      restore_length(group);
    }
  }

  results::Results measure() {
    for (std::size_t cell = 0; cell < plan_.cells.size(); ++cell) announce_if_void(cell);
    save();
    try {
      costs_ = play_rounds(*this, results_.seed, [this] { return elapsed_s(); }).costs;
    } catch (const launch::Interrupted&) {
      save();
      context_.progress.notice(
          fmt::format("stopped with {} of {} cells finished and saved in {}; add --resume to go on",
                      plan_.cells.size() - results_.missing.size(), plan_.cells.size(),
                      folder_.results_path()));
      throw;
    }
    has_ended_ = true;
    save();
    folder_.record_finished();
    return std::move(results_);
  }

 private:
  double elapsed_s() const { return context_.deadline.elapsed_s(); }

  std::vector<Round> useful_rounds(const Costs& costs) override {
    costs_ = costs;
    std::vector<Round> rounds = agenda_.useful_rounds(costs, elapsed_s());
    if (job_.undecided_claims && agenda_.has_done_the_least()) {
      judging_.maybe([&] {
        summarise();
        agenda_.set_undecided_claims(job_.undecided_claims(results_));
        rounds = agenda_.useful_rounds(costs, elapsed_s());
      });
    }
    // Groups are prepared here, so that it doesn't count towards the cost of a round.
    context_.deadline.move_to(kNoDeadlineS);
    for (const Round& round : rounds) prepare(group_of(round.blocks.front().front()));
    if (agenda_.may_be_cut()) context_.deadline.move_to(limit_.seconds);
    return rounds;
  }

  std::size_t group_of(std::size_t treatment) const {
    return group_of_[treatment % plan_.cells.size()];
  }

  // Runs before a group's first round, and again in a resumed run.
  void prepare(std::size_t group) {
    if (is_prepared_[group]) return;
    is_prepared_[group] = true;
    round_ = 0;
    choose_length(group);
    for (const std::size_t cell : plan_.groups[group]) warm_up(cell);
    agenda_.reconsider(group);
  }

  void lengthen(std::size_t group) {
    for (const std::size_t cell : plan_.groups[group]) {
      plan_.cells[cell] = at_full_length(plan_.cells[cell]);
    }
  }

  // A resumed group goes on at the length of its recorded rounds.
  void restore_length(std::size_t group) {
    for (const std::size_t cell : plan_.groups[group]) {
      const std::vector<launch::Repetition>& rounds = measured_[cell].rounds;
      if (!rounds.empty() && rounds.front().params != plan_.cells[cell].cell.params)
        lengthen(group);
    }
  }

  void choose_length(std::size_t group) {
    const std::vector<std::size_t>& cells = plan_.groups[group];
    const auto has_run = [&](std::size_t cell) { return !measured_[cell].rounds.empty(); };
    if (std::ranges::any_of(cells, has_run)) return;
    for (const std::size_t cell : cells) {
      const PlannedCell& planned = plan_.cells[cell];
      if (planned.shortened.empty() || void_[cell] || planned.is_search()) continue;
      if (!limit_.is_default && elapsed_s() > kMostShareForFullLength * limit_.seconds) {
        return context_.progress.notice(located(
            planned.cell.name, "--max-time leaves no time to look for costs that short runs miss"));
      }
      show_progress(planned.cell.name + " at full length");
      context_.choose_start_cpu();
      const std::string missed = what_short_runs_miss(
          planned, [&](const PlannedCell& tried) { return context_.launcher().run_once(tried); });
      if (missed.empty()) continue;
      context_.progress.notice(
          fmt::format("{}: in a longer process {}, so it and its peers are measured at full length",
                      planned.cell.name, missed));
      return lengthen(group);
    }
  }

  // A warm-up that goes wrong is recorded, and fails its cell as a round would.
  void warm_up(std::size_t cell) {
    const PlannedCell& planned = plan_.cells[cell];
    if (!planned.cell.is_sequential && rounds_done(planned, measured_[cell])) return;
    for (unsigned left = planned.warmups; left > 0 && !void_[cell]; --left) {
      show_progress(planned.cell.name);
      launch::Repetition result = context_.launcher().run_once(planned);
      if (result.status == results::Status::kOk) continue;
      result.reason = "in a warm-up: " + result.reason;
      record(cell, std::move(result));
    }
  }

  // Where all counts are fixed, a cell's Nth repetition is in round N, even after a stop.
  bool begin_block(const Block& block) override {
    group_ = group_of(block.front());
    round_ = 0;
    for (const std::size_t cell : plan_.groups[group_]) {
      const std::vector<launch::Repetition>& rounds = measured_[cell].rounds;
      if (rounds.empty() || !plan_.cells[cell].cell.is_sequential) continue;
      round_ = std::max(round_, measured_[cell].round_numbers().back() + 1);
    }
    context_.choose_start_cpu();
    return true;
  }

  bool run(std::size_t treatment) override {
    const std::size_t cell = treatment % plan_.cells.size();
    if (!void_[cell]) size_heap(cell);
    if (void_[cell]) return true;
    if (treatment == cell) {
      time(cell);
    } else {
      simulate(cell);
    }
    return true;
  }

  void end_block() override {
    const std::vector<std::size_t>& cells = plan_.groups[group_];
    const auto is_done = [&](std::size_t cell) {
      return measured_[cell].rounds.size() <= plan_.cells[cell].repetitions &&
             rounds_done(plan_.cells[cell], measured_[cell]);
    };
    if (std::ranges::any_of(cells, is_done) ||
        (agenda_.has_done_the_least() && agenda_.questions_of(group_).empty())) {
      saving_.maybe([&] { save(); });
    }
  }

  static std::uint64_t most_heap_bytes() { return available_memory_bytes().value_or(kGiB); }

  // Tells a cell with `heap=2min` what that comes to. Its group's searches are done by now.
  void size_heap(std::size_t cell) {
    PlannedCell& planned = plan_.cells[cell];
    const std::optional<double> multiple = std::exchange(planned.min_heap_multiple, std::nullopt);
    if (!multiple) return;
    // A group of commands may hold different work.
    std::vector<std::size_t> alike = plan_.groups[group_of_[cell]];
    std::erase_if(alike, [&](std::size_t other) {
      return planned.users_command &&
             !reports::without(reports::varying({&planned.cell, &plan_.cells[other].cell}),
                               {"collector", "heap", "headroom"})
                  .empty();
    });
    if (const auto least_bytes = least_heap_bytes(alike, measured_)) {
      const auto bytes = static_cast<std::uint64_t>(*multiple * *least_bytes);
      planned.set("heap", std::to_string(bytes));
      skip_if_too_large(planned.cell, bytes, available_memory_bytes());
    } else {
      planned.cell.status = results::Status::kSkipped;
      planned.cell.reason = "no search found a smallest heap for it to be a multiple of";
    }
    announce_if_void(cell);
  }

  launch::Repetition search(const PlannedCell& planned) {
    const auto run = [&](const PlannedCell& tried) {
      const double start_s = elapsed_s();
      launch::Repetition result = context_.launcher().run_once(tried);
      return TriedProcess{std::move(result), elapsed_s() - start_s};
    };
    return planned.searches_heap() ? search_min_heap(planned, most_heap_bytes(), run)
                                   : search_sustainable_rate(planned, run);
  }

  void time(std::size_t cell) {
    const std::size_t done = measured_[cell].rounds.size();
    const PlannedCell planned = plan_.cells[cell].cell.is_sequential
                                    ? for_repetition(plan_.cells[cell], done)
                                    : plan_.cells[cell];
    show_progress(planned.cell.name);
    if (planned.is_search()) return record(cell, search(planned));
    const bool dumps = planned.keeps_trace && done == 0;
    launch::Repetition result = watchdog_for(cell).run([&](double /*timeout_s*/) {
      return context_.launcher().time(planned, dumps ? folder_.stage_trace() : "");
    });
    if (dumps && result.status == results::Status::kOk) {
      folder_.keep_staged_trace(planned.cell.trace);
    }
    record(cell, std::move(result));
    announce_first_throttling(planned, measured_[cell]);
  }

  Watchdog& watchdog_for(std::size_t cell) {
    const Watchdog::Patience patience{.timeout_s = plan_.cells[cell].timeout_s, .is_users = true};
    return watchdogs_.try_emplace(cell, context_, patience).first->second;
  }

  void record(std::size_t cell, launch::Repetition result) {
    std::vector<launch::Repetition>& rounds = measured_[cell].rounds;
    result.params = plan_.cells[cell].cell.params;
    const unsigned last = rounds.empty() ? 0 : measured_[cell].round_numbers().back();
    result.rounds = {std::max(round_, last + 1)};
    folder_.record_round(cell, rounds.size(), result);
    rounds.push_back(std::move(result));
    agenda_.reconsider(group_of_[cell]);
    announce_if_void(cell);
  }

  void simulate(std::size_t cell) {
    const PlannedCell& planned = plan_.cells[cell];
    show_progress(planned.cell.name + " under Callgrind");
    const launch::Repetition& simulation =
        measured_[cell].simulation.emplace(context_.launcher().simulate(planned));
    folder_.record_simulation(cell, simulation);
    agenda_.reconsider(group_of_[cell]);
    announce_if_void(cell);
    if (!void_[cell] && !simulation.reason.empty()) {
      context_.progress.notice(located(planned.cell.name, simulation.reason));
    }
  }

  void announce_if_void(std::size_t cell) {
    const CellStatus found = status_of(plan_.cells[cell], measured_[cell]);
    if (found.status == results::Status::kOk) return;
    void_[cell] = true;
    context_.progress.notice(fmt::format("{}: {}: {}", plan_.cells[cell].cell.name,
                                         to_string(found.status), found.reason));
  }

  void announce_first_throttling(const PlannedCell& planned, const Measurements& measured) {
    const std::string warning = throttling_warning(measured.rounds.back());
    const auto has_it = [&](const launch::Repetition& round) {
      return throttling_warning(round) == warning;
    };
    if (warning.empty() || std::ranges::count_if(measured.rounds, has_it) > 1) return;
    context_.progress.notice(located(planned.cell.name, warning));
  }

  void show_progress(std::string doing) {
    forecasting_.maybe([&] {
      reports::Progress::State state = agenda_.progress(costs_, elapsed_s());
      state.doing = std::move(doing);
      context_.progress.update(std::move(state));
    });
  }

  void summarise() {
    results_.cells.clear();
    for (const std::vector<std::size_t>& group : plan_.groups) {
      for (results::Cell& cell : summarise_group(plan_, group, measured_))
        results_.cells.push_back(std::move(cell));
    }
    for (results::Cell& cell : results_.cells) {
      if (cell.status != results::Status::kOk || !folder_.has_trace(cell.trace)) cell.trace.clear();
    }
  }

  void save() {
    summarise();
    results_.missing = unfinished_cells(plan_, measured_);
    results::Stopping stopping{.seconds = elapsed_s(), .open = agenda_.open_questions(costs_)};
    for (const PlannedCell& planned : plan_.cells) {
      stopping.precision = std::max(stopping.precision, planned.precision.value_or(0));
    }
    for (const results::OpenQuestion& question : stopping.open) {
      for (const std::string& name : {question.cell, question.other}) {
        if (has_ended_ || name.empty() || results::find(results_.missing, name) != nullptr)
          continue;
        results_.missing.push_back({name, "it was still being measured"});
      }
    }
    if (stopping.precision > 0) results_.stopping = std::move(stopping);
    reports::save_recommendations(results_);
    results::write(results_, folder_.results_path());
  }

  const Job& job_;
  Plan& plan_;
  std::vector<Measurements>& measured_;
  OutputFolder& folder_;
  results::Results results_;
  TimeLimit limit_;
  Agenda agenda_;
  RunContext context_{kNoDeadlineS};
  Costs costs_;  // As of the last round.
  std::vector<std::size_t> group_of_ = std::vector<std::size_t>(plan_.cells.size());
  std::vector<bool> void_ = std::vector<bool>(plan_.cells.size());  // No more is run of these.
  std::vector<bool> is_prepared_ = std::vector<bool>(plan_.groups.size());
  std::map<std::size_t, Watchdog> watchdogs_;  // By cell.
  // The block that is being run. A `round_` of 0 means each cell's own next round.
  std::size_t group_ = 0;
  unsigned round_ = 0;
  bool has_ended_ = false;
  Throttle saving_;
  Throttle judging_;
  Throttle forecasting_;
};

}  // namespace

results::Results execute(const Job& job, Plan& plan, results::Results header,
                         std::vector<Measurements>& measured, OutputFolder& folder) {
  return Execution(job, plan, std::move(header), measured, folder).measure();
}

}  // namespace tare::measure
