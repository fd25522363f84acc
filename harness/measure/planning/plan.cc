#include "harness/measure/planning/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "harness/measure/planning/choices.h"
#include "harness/measure/planning/kept_traces.h"
#include "reports/model/labels/cells.h"
#include "runtime/base/units.h"
#include "tare/traits.h"

namespace tare::measure {
namespace {

constexpr std::size_t kMostCells = 10'000;

using Assignment = std::vector<results::Named<std::string>>;

UsageError too_many_cells() {
  return UsageError(fmt::format("the sweeps make more than {} cells, the limit", kMostCells),
                    "split the run, or sweep fewer values");
}

// Every way to take one value from each sweep; the last varies fastest.
std::vector<Assignment> assignments_of(const std::vector<Sweep>& sweeps) {
  std::vector<Assignment> all(1);
  for (const Sweep& sweep : sweeps) {
    if (all.size() * sweep.values.size() > kMostCells) throw too_many_cells();
    std::vector<Assignment> longer;
    for (const Assignment& start : all) {
      for (const std::string& value : sweep.values) {
        longer.emplace_back(start).push_back({sweep.key, value});
      }
    }
    all = std::move(longer);
  }
  return all;
}

// The workload's parameters, then those of the cell's plug-ins.
std::vector<Parameter> parameters_of(const launch::WorkloadDescription& workload,
                                     const Choice& choice) {
  std::vector<Parameter> all;
  const auto add = [&](const std::vector<Parameter>& more) {
    for (const Parameter& parameter : more) {
      if (results::find(all, parameter.name) == nullptr) all.push_back(parameter);
    }
  };
  const launch::WorkloadDescription* own = choice.subject->workload(workload.name);
  add(own != nullptr ? own->parameters : workload.parameters);
  if (const launch::Description* description = choice.subject->description()) {
    add(description->tracer.parameters);
    add(description->collector.parameters);
    if (const auto* sink = results::find(description->probes, choice.probes)) add(sink->parameters);
  }
  return all;
}

// The 2 of "2min". Throws UsageError.
std::optional<double> min_heap_multiple_in(const std::string& heap) {
  constexpr double kMostMultiple = 1000;
  const std::string_view suffix = results::kMinHeap;
  if (heap == suffix || !heap.ends_with(suffix)) return std::nullopt;
  const std::optional<double> multiple = parse_number(heap.substr(0, heap.size() - suffix.size()));
  if (multiple >= 1.0 && multiple <= kMostMultiple) return multiple;
  throw UsageError(fmt::format("parameter 'heap' cannot be '{}'", heap),
                   "a multiple of the smallest heap is from 1min to 1000min, like 1.5min");
}

class Planner {
 public:
  Planner(const Job& job, const launch::Registry& registry) : job_(job), registry_(registry) {
    for (const Selection& given : job.selections) selections_.push_back(with_defaults(given));
  }

  Plan make() {
    for (std::size_t at = 0; at < selections_.size(); ++at) {
      if (selections_[at].commands.names.empty()) {
        add_selection(selections_[at], job_.selections[at]);
      } else {
        add_commands(selections_[at], job_.selections[at]);
      }
    }
    if (plan_.cells.empty()) throw UsageError("there is nothing to run", join(plan_.notices, "\n"));
    require_sweeps_declared();
    name_traces(plan_);
    return std::move(plan_);
  }

 private:
  // `given` is the same selection before it got its defaults.
  void add_selection(const Selection& selection, const Selection& given) {
    bool input_taken = false;
    for (const std::string& name : selection.workloads.names) {
      const launch::WorkloadDescription& workload =
          choose_workload(registry_, name, selection.workloads.origin);
      input_taken = input_taken || !workload.input.empty();
      const auto choices = choose_plugins(registry_, given, workload, job_.is_suite, plan_.notices);
      for (const Assignment& assignment : assignments_of(selection.sweeps)) {
        for (const Choice& choice : choices)
          add_with_baseline(selection, workload, choice, assignment);
      }
    }
    // A suite's input may be a default that some runs have no use for.
    if (selection.input && !input_taken && !job_.is_suite) {
      throw UsageError(
          fmt::format("workload '{}' takes no --input", join(selection.workloads.names)),
          "`tare list` shows the workloads that do");
    }
  }

  void add_commands(const Selection& selection, const Selection& given) {
    const auto commands = command_subjects(given);
    ++command_runs_;
    for (const Assignment& assignment : assignments_of(selection.sweeps)) {
      for (std::size_t collector = 0; collector < commands.front().size(); ++collector) {
        std::optional<std::size_t> first;
        for (const auto& subjects : commands) {
          const Choice choice{&subjects[collector]->subject, kNoProbes, subjects[collector]};
          const launch::WorkloadDescription& workload = choice.users_command->workload();
          PlannedCell cell = describe(selection, workload, choice, assignment);
          if (cell.min_heap_multiple) add_search(selection, workload, choice, assignment);
          if (!cell.searches_heap()) cell.baseline = first;
          const std::size_t index = add(std::move(cell), workload);
          if (!first) first = index;
        }
      }
    }
  }

  void add_with_baseline(const Selection& selection, const launch::WorkloadDescription& workload,
                         const Choice& choice, const Assignment& assignment) {
    PlannedCell cell = describe(selection, workload, choice, assignment);
    cell.keeps_trace = *selection.keep_traces;
    if (cell.min_heap_multiple) add_search(selection, workload, choice, assignment);
    if (!cell.is_baseline()) {
      const std::string& collector = cell.cell.collector;
      const launch::Subject* bare = registry_.find_subject(
          kBaselineTracer, collector, workload.name, kNoProbes, choice.subject->added_shapes());
      if (bare != nullptr &&
          (bare->description() == nullptr || bare->workload(workload.name) != nullptr)) {
        PlannedCell baseline = describe(selection, workload, {bare, kNoProbes}, assignment);
        baseline.asked_for = false;
        cell.baseline = add(std::move(baseline), workload);
      } else {
        const UsageError why =
            missing_subject(registry_, kBaselineTracer, collector, workload.name);
        add_once(plan_.notices, fmt::format("no overhead_ratio: {}; {}", why.what(), why.fix()));
      }
    }
    if (choice.probes != kNoProbes) {
      PlannedCell idle = describe(selection, workload, {choice.subject, kNoProbes}, assignment);
      idle.asked_for = false;
      if (!idle.is_baseline()) idle.baseline = cell.baseline;
      cell.with_idle_probes = add(std::move(idle), workload);
    }
    add(std::move(cell), workload);
  }

  void add_search(const Selection& selection, const launch::WorkloadDescription& workload,
                  const Choice& choice, Assignment assignment) {
    for (auto& [name, value] : assignment) {
      if (name == "heap") value = results::kMinHeap;
      if (name == "rate" && value == results::kSustainable && !choice.users_command) value = "max";
    }
    PlannedCell search = describe(selection, workload, choice, assignment);
    search.asked_for = false;
    search.repetitions = 1;
    search.simulate = Simulate::kNever;
    add(std::move(search), workload);
  }

  PlannedCell describe(const Selection& selection, const launch::WorkloadDescription& workload,
                       const Choice& choice, const Assignment& assignment) {
    PlannedCell planned{.subject = choice.subject,
                        .users_command = choice.users_command,
                        .counters = selection.counters,
                        .seed = *selection.seed,
                        .repetitions = selection.repetitions.value_or(1),
                        .precision = selection.repetitions ? std::nullopt : selection.precision,
                        .warmups = choice.users_command && selection.load ? 0 : *selection.warmups,
                        .simulate = *selection.simulate,
                        .timeout_s = *selection.timeout_s};
    results::Cell& cell = planned.cell;
    if (!selection.claim.empty()) planned.claims = {selection.claim};
    cell.is_sequential = planned.precision || !planned.claims.empty();
    cell.workload = workload.name;
    cell.family = workload.family;
    cell.tracer = choice.subject->tracer();
    cell.collector = choice.subject->collector();
    cell.probes = choice.probes;
    cell.traits = {choice.subject->traits_with(workload), /*declared=*/true};
    if (!workload.input.empty()) cell.input = selection.input.value_or("");
    if (choice.subject->description() == nullptr) {
      cell.status = results::Status::kFailed;
      cell.reason = choice.subject->fault();
      some_undescribed_ = true;
    } else if (const auto* sink = results::find(choice.subject->description()->probes, cell.probes);
               sink != nullptr && !sink->unavailable.empty()) {
      cell.status = results::Status::kSkipped;
      cell.reason = sink->unavailable;
    } else if (!choice.subject->description()->simulable && planned.simulate != Simulate::kNever) {
      planned.simulate = Simulate::kNever;
      const std::string what = choice.users_command && selection.load
                                   ? "a service"
                                   : fmt::format("the collector '{}'", cell.collector);
      add_once(
          plan_.notices,
          fmt::format("not simulated: {} can't run under Callgrind, so it is only timed", what));
    }

    const std::vector<Parameter> parameters = parameters_of(workload, choice);
    const bool is_brief = planned.precision && selection.preset == Preset::kQuick &&
                          std::ranges::none_of(assignment, [&](const auto& set) {
                            return contains(workload.work_parameters, set.name);
                          });
    for (const Parameter& parameter : parameters) {
      add_once(declared_, parameter.name);
      const auto* set = results::find(assignment, parameter.name);
      std::string value = set != nullptr ? set->value : default_under(*selection.preset, parameter);
      // From `workload`, so that a port in another language does the same work.
      const Parameter* own = results::find(workload.parameters, parameter.name);
      if (is_brief && set == nullptr && own != nullptr && !own->brief.empty()) {
        planned.shortened.push_back({parameter.name, std::exchange(value, own->brief)});
      }
      if (!value.empty()) cell.params.push_back({parameter.name, value});
      if (set != nullptr || value != parameter.value) {
        planned.settings.push_back(parameter.name + "=" + value);
      }
    }

    planned.min_heap_multiple = min_heap_multiple_in(reports::setting(cell, "heap"));
    if (planned.searches_heap() && !planned.users_command &&
        reports::setting(cell, "rate") == results::kSustainable) {
      throw UsageError(
          "heap=min and rate=sustainable are both searches, and a cell can have only one",
          "set heap=2min, or a size");
    }
    if (planned.is_search()) {
      planned.precision.reset();
      cell.is_sequential = false;
    }

    cell.name = join({cell.workload, cell.tracer, cell.collector}, "/");
    if (choice.users_command) cell.name = cell.workload + "/" + cell.collector;
    if (cell.probes != kNoProbes) cell.name += "/" + cell.probes;
    for (const auto& set : assignment) {
      if (results::find(parameters, set.name) != nullptr)
        cell.name += "/" + set.name + "=" + set.value;
    }
    tell_runs_apart(selection, cell);
    return planned;
  }

  // Two runs of a suite may differ only in preset, seed or input. Their cells' names then say so.
  void tell_runs_apart(const Selection& selection, results::Cell& cell) const {
    const Selection* first = nullptr;
    bool seeds_vary = false;
    bool inputs_vary = false;
    for (const Selection& other : selections_) {
      if (!contains(other.workloads.names, cell.workload)) continue;
      if (first == nullptr) first = &other;
      seeds_vary = seeds_vary || other.seed != selection.seed;
      inputs_vary = inputs_vary || other.input != selection.input;
    }
    if (first != nullptr && first->preset != selection.preset) {
      cell.name += fmt::format("/preset={}", to_string(*selection.preset));
    }
    if (seeds_vary) cell.name += fmt::format("/seed={}", *selection.seed);
    if (inputs_vary && !cell.input.empty()) cell.name += "/input=" + cell.input;
  }

  // Returns the cell's index. A cell that is planned twice is measured once, and each of its
  // options takes the value that asks for more.
  std::size_t add(PlannedCell planned, const launch::WorkloadDescription& workload) {
    const results::Cell& cell = planned.cell;
    Strings work{cell.workload, cell.input, std::to_string(planned.seed)};
    Strings plugins{cell.tracer, cell.collector, cell.probes};
    // A run's commands are compared with one another, though each may take other parameters.
    if (planned.users_command) {
      plugins.push_back(std::exchange(work.front(), fmt::format("commands {}", command_runs_)));
    }
    for (const auto& param : cell.params) {
      const bool of_workload = !planned.users_command &&
                               results::find(workload.parameters, param.name) != nullptr &&
                               param.name != "heap" && param.name != "headroom";
      (of_workload ? work : plugins).push_back(param.name + "=" + param.value);
    }
    const auto [place, is_new] = cell_index_.try_emplace({work, plugins}, plan_.cells.size());
    if (is_new) {
      if (plan_.cells.size() == kMostCells) throw too_many_cells();
      if (planned.users_command && !command_cells_.insert(cell.name).second) {
        throw UsageError(fmt::format("two runs have a cell named {}", cell.name),
                         "give each command a name of its own, with NAME= in front");
      }
      const std::size_t group = group_index_.try_emplace(work, plan_.groups.size()).first->second;
      if (group == plan_.groups.size()) plan_.groups.emplace_back();
      plan_.groups[group].push_back(place->second);
      plan_.cells.push_back(std::move(planned));
      return place->second;
    }
    PlannedCell& earlier = plan_.cells[place->second];
    earlier.repetitions = std::max(earlier.repetitions, planned.repetitions);
    if (planned.precision) {
      earlier.precision = std::min(*planned.precision, earlier.precision.value_or(1));
    }
    for (const std::string& claim : planned.claims) add_once(earlier.claims, claim);
    earlier.cell.is_sequential = earlier.cell.is_sequential || cell.is_sequential;
    earlier.warmups = std::max(earlier.warmups, planned.warmups);
    earlier.simulate = std::max(earlier.simulate, planned.simulate);
    earlier.timeout_s = std::max(earlier.timeout_s, planned.timeout_s);
    earlier.asked_for = earlier.asked_for || planned.asked_for;
    earlier.keeps_trace = earlier.keeps_trace || planned.keeps_trace;
    for (const std::string& counter : planned.counters) add_once(earlier.counters, counter);
    return place->second;
  }

  void require_sweeps_declared() const {
    // A suite's key may belong to a plug-in that was left out or is broken, which is no mistake.
    const bool some_left_out = some_undescribed_ || !plan_.notices.empty();
    for (const Selection& selection : job_.selections) {
      for (const Sweep& sweep : selection.sweeps) {
        if (contains(declared_, sweep.key)) continue;
        if (!sweep.origin.empty() && (job_.narrowed || some_left_out)) continue;
        if (!some_undescribed_) throw unknown_name(sweep.origin, "parameter", sweep.key, declared_);
      }
    }
  }

  const Job& job_;
  const launch::Registry& registry_;
  std::vector<Selection> selections_;  // The job's, with their defaults.
  Plan plan_;
  std::map<std::pair<Strings, Strings>, std::size_t> cell_index_;
  std::map<Strings, std::size_t> group_index_;
  std::size_t command_runs_ = 0;
  std::set<std::string> command_cells_;
  Strings declared_;               // The parameters of all the cells.
  bool some_undescribed_ = false;  // A subject gave no description, so its parameters are unknown.
};

}  // namespace

bool PlannedCell::searches_heap() const {
  return reports::setting(cell, "heap") == results::kMinHeap;
}

bool PlannedCell::is_search() const { return reports::is_search(cell); }

void PlannedCell::set(const std::string& parameter, const std::string& value) {
  const std::string start = parameter + "=";
  std::erase_if(settings, [&](const std::string& setting) { return setting.starts_with(start); });
  settings.push_back(start + value);
}

PlannedCell for_repetition(PlannedCell planned, std::size_t repetition) {
  const bool is_set = std::ranges::any_of(
      planned.settings, [](const std::string& setting) { return setting.starts_with("noise="); });
  if (repetition >= kRepetitionsWithNoiseFloor && !is_set &&
      results::find(planned.cell.params, "noise") != nullptr) {
    planned.set("noise", "off");
  }
  return planned;
}

PlannedCell at_full_length(PlannedCell planned) {
  for (auto& [name, value] : planned.cell.params) {
    if (const auto* full = results::find(planned.shortened, name))
      planned.set(name, value = full->value);
  }
  planned.shortened.clear();
  return planned;
}

Strings PlannedCell::command() const {
  Strings words{subject->program(), "--workload=" + cell.workload, "--probes=" + cell.probes,
                fmt::format("--seed={}", seed)};
  for (const std::string& setting : settings) words.push_back("--set=" + setting);
  if (!cell.input.empty()) words.push_back("--input=" + cell.input);
  if (!counters.empty()) words.push_back("--counters=" + join(counters, ","));
  if (users_command) {
    command::Invocation invocation = users_command->invocation;
    invocation.searches_heap = searches_heap();
    reports::append_all(words, invocation.own_arguments());
    words.push_back(fmt::format("--timeout={}", timeout_s));
  }
  return words;
}

Plan make_plan(const Job& job, const launch::Registry& registry) {
  return Planner(job, registry).make();
}

}  // namespace tare::measure
