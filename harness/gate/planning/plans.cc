#include "harness/gate/planning/plans.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/gate/planning/plugin_pair.h"
#include "harness/launch/build_folder.h"
#include "harness/machine/machine.h"
#include "harness/measure/planning/suite.h"

namespace tare::gate {
namespace {

using measure::Selection;

// The tracers and collectors that outside projects add to the subjects beside this program.
Selection outside_plugins(const BothSides<SidePlan>& plans) {
  Selection own;
  for (const SidePlan& side_plan : plans) {
    const auto& subjects = side_plan.registry->subjects();
    Selection built_in;
    for (const launch::Subject& subject : subjects) {
      if (subject.folder() == subjects.front().folder()) continue;
      built_in.tracers.names.push_back(subject.tracer());
      built_in.collectors.names.push_back(subject.collector());
    }
    for (const launch::Subject& subject : subjects) {
      if (built_in.tracers.names.empty() || subject.folder() != subjects.front().folder()) continue;
      if (!contains(built_in.tracers.names, subject.tracer())) {
        add_once(own.tracers.names, subject.tracer());
      }
      if (!contains(built_in.collectors.names, subject.collector())) {
        add_once(own.collectors.names, subject.collector());
      }
    }
  }
  return own;
}

bool names_plugins(const Selection& selection) {
  return !selection.tracers.names.empty() || !selection.collectors.names.empty();
}

// Each run of the default suite tests either tracers or collectors. If the flags name only one kind
// of plug-in, only the runs for that kind are kept. If they name neither, the outside projects'
// plug-ins (`outside`) decide in the same way.
std::vector<Selection> default_selections(const Selection& flags, const Selection& outside) {
  const Selection& focus = names_plugins(flags) ? flags : outside;
  const bool has_focus = names_plugins(focus);
  const measure::Suite suite = measure::parse_suite(default_suite(), "the gate's suite");
  std::vector<Selection> selections;
  for (const measure::Suite::Run& run : suite.runs) {
    Selection selection = overlay(overlay(suite.defaults.selection, run.selection), flags);
    const auto list =
        run.selection.tracers.names.empty() ? &Selection::collectors : &Selection::tracers;
    if (has_focus && (focus.*list).names.empty()) continue;
    if (has_focus) selection.*list = focus.*list;
    selections.push_back(std::move(selection));
  }
  return selections;
}

measure::Job job_of(const measure::Request& request, const Options& options,
                    const Selection& outside) {
  measure::Job job = measure::make_job(request, options.suite);
  const Selection& flags = request.selection;
  if (!options.suite && flags.workloads.names.empty() && !flags.preset) {
    job.selections = default_selections(flags, outside);
  } else if (!options.suite && !names_plugins(flags) && names_plugins(outside)) {
    // A workload's default plug-ins are tare's own, which are identical on both sides. So the
    // outside plug-ins are tested instead.
    std::vector<Selection> selections;
    for (const auto list : {&Selection::tracers, &Selection::collectors}) {
      if ((outside.*list).names.empty()) continue;
      measure::Request focused = request;
      focused.selection.*list = outside.*list;
      job = measure::make_job(focused, options.suite);
      selections.insert(selections.end(), job.selections.begin(), job.selections.end());
    }
    job.selections = std::move(selections);
  }
  // The gate decides how many pairs to run, and both sides must do the work that the preset says.
  for (Selection& selection : job.selections) selection.repetitions = 1;
  return job;
}

// Splits the selections so that each has at most one workload, tracer, collector and sink.
std::vector<Selection> single_selections(std::vector<Selection> selections) {
  for (const auto list :
       {&Selection::workloads, &Selection::tracers, &Selection::collectors, &Selection::probes}) {
    std::vector<Selection> narrower;
    for (const Selection& selection : selections) {
      if ((selection.*list).names.empty()) narrower.push_back(selection);
      for (const std::string& name : (selection.*list).names) {
        (narrower.emplace_back(selection).*list).names = {name};
      }
    }
    selections = std::move(narrower);
  }
  return selections;
}

// Adds the job's cells to `side_plan`, or gives the reason why it can't.
std::optional<UsageError> add_cells(const measure::Job& job, SidePlan& side_plan,
                                    Strings& notices) {
  try {
    measure::Plan plan = measure::make_plan(job, *side_plan.registry);
    for (measure::PlannedCell& planned : plan.cells) {
      const bool is_known = std::ranges::any_of(side_plan.cells, [&](const auto& earlier) {
        return earlier.cell.name == planned.cell.name;
      });
      if (planned.asked_for && !is_known) side_plan.cells.push_back(std::move(planned));
    }
    for (const std::string& notice : plan.notices) {
      if (!notice.starts_with("no overhead_ratio")) add_once(notices, notice);
    }
    return std::nullopt;
  } catch (const UsageError& error) {
    return error;
  }
}

// Both sides get NEW's name, so that their cells match.
BothSides<SidePlan> plan_commands(const Options& options, Comparison& comparison) {
  const std::vector<command::NamedCommand> named =
      measure::named_commands(options.request.selection.commands);
  const std::string name = measure::named_commands({{options.sides[kNew]}}).front().name;
  BothSides<SidePlan> plans;
  const auto registry = std::make_shared<launch::Registry>();
  for (const Side side : kSides) {
    measure::Request request = options.request;
    request.selection.commands.names = {named[side].text};
    request.selection.repetitions = 1;
    const measure::Job job = measure::make_job(request, options.suite);
    plans[side].registry = registry;
    if (const auto error = add_cells(job, plans[side], comparison.notices))
      throw UsageError(*error);
    for (measure::PlannedCell& planned : plans[side].cells) {
      planned.cell.name.replace(0, planned.cell.workload.size(), name);
      planned.cell.workload = name;
      if (!planned.is_search() && !planned.min_heap_multiple) continue;
      throw UsageError("the gate doesn't search for the smallest heap or the sustainable rate",
                       "find it with tare run, and give the figure here");
    }
  }
  return plans;
}

}  // namespace

BothSides<SidePlan> plan_sides(SideKind kind, const Options& options, RunContext& context,
                               Comparison& comparison) {
  using launch::Registry;
  if (kind == SideKind::kCommands) return plan_commands(options, comparison);
  BothSides<SidePlan> plans;
  BothSides<measure::Request> requests{options.request, options.request};
  Selection outside;
  std::string results::Cell::* differing_part = nullptr;
  if (kind == SideKind::kPlugins) {
    plans[kOld].registry = plans[kNew].registry = std::make_shared<Registry>(Registry::load());
    differing_part = choose_plugin_pair(*plans[kNew].registry, options.sides, requests);
  } else {
    for (const Side side : kSides) {
      plans[side].registry = std::make_shared<Registry>(Registry::load_from(options.sides[side]));
    }
    launch::require_fresh_candidate(plans[kNew].registry->build_folder(),
                                    plans[kOld].registry->build_folder());
    outside = outside_plugins(plans);
  }

  BothSides<measure::Job> jobs{job_of(requests[kOld], options, outside),
                               job_of(requests[kNew], options, outside)};
  context.cpus = jobs[kNew].request.cpus;
  context.seed = *jobs[kNew].request.selection.seed;
  context.shard = jobs[kNew].request.shard;
  machine::usable_cpus(context.cpus);

  if (kind == SideKind::kPlugins) std::ranges::for_each(jobs, allow_undeclared_parameters);

  BothSides<Strings> notices;
  const BothSides<std::optional<UsageError>> errors{
      add_cells(jobs[kOld], plans[kOld], notices[kOld]),
      add_cells(jobs[kNew], plans[kNew], notices[kNew])};
  for (const Side side : kSides) {
    if (errors[side] && kind == SideKind::kPlugins) throw UsageError(*errors[side]);
  }
  if (kind == SideKind::kPlugins) {
    require_declared_by_either(options.request.selection.sweeps, plans);
    pair_cells(plans, differing_part);
  }
  if (errors[kOld] || errors[kNew]) {
    // Plan each selection separately, since the two sides may lack different things, such as the
    // old and the new name of a renamed plug-in.
    plans[kOld].cells.clear();
    plans[kNew].cells.clear();
    measure::Job part = jobs[kNew];
    part.narrowed = true;
    for (const Selection& selection : single_selections(jobs[kNew].selections)) {
      part.selections = {selection};
      BothSides<std::optional<UsageError>> lacks;
      for (const Side side : kSides) {
        lacks[side] = add_cells(part, plans[side], notices[side]);
        if (lacks[side]) add_once(notices[side], lacks[side]->what());
      }
      if (lacks[kOld] && lacks[kNew]) throw UsageError(*lacks[kNew]);
    }
  }
  for (const Side side : kSides) {
    for (const std::string& notice : notices[side]) {
      const bool of_both = contains(notices[kOld], notice) && contains(notices[kNew], notice);
      add_once(comparison.notices,
               fmt::format("In {}, {}.", of_both ? "OLD and NEW" : name_of(side), notice));
    }
  }
  return plans;
}

}  // namespace tare::gate
