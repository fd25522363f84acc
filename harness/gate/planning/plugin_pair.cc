#include "harness/gate/planning/plugin_pair.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/base/paths.h"
#include "tare/traits.h"

namespace tare::gate {
namespace {

struct PluginKind {
  std::string name;
  measure::NameList measure::Selection::* list;
  std::string results::Cell::* part;
  Strings plugins;  // Unavailable ones too, for which the planner says what to install.
};

std::vector<PluginKind> plugin_kinds(const launch::Registry& registry) {
  std::vector<PluginKind> kinds{
      {"tracer", &measure::Selection::tracers, &results::Cell::tracer, registry.tracers()},
      {"collector", &measure::Selection::collectors, &results::Cell::collector,
       registry.collectors()},
      {"probes", &measure::Selection::probes, &results::Cell::probes, {}}};
  for (const launch::Subject& subject : registry.subjects()) {
    if (subject.has_builder() || subject.description() == nullptr) continue;
    for (const auto& sink : subject.description()->probes) add_once(kinds[2].plugins, sink.name);
  }
  for (PluginKind& kind : kinds) {
    for (const launch::Unavailable& peer : registry.unavailable()) {
      if (peer.kind == kind.name) kind.plugins.push_back(peer.name);
    }
  }
  return kinds;
}

std::string bare_name(const std::string& typed) { return typed.substr(typed.find('=') + 1); }

bool is_of_kind(const std::string& typed, const PluginKind& kind) {
  const std::string name = bare_name(typed);
  return contains(kind.plugins, name) && (typed == name || typed == kind.name + "=" + name);
}

// "WORKLOAD/TRACER/COLLECTOR", and the sink if there is one.
std::string head_of_name(const results::Cell& cell) {
  return join({cell.workload, cell.tracer, cell.collector}, "/") +
         (cell.probes == kNoProbes ? "" : "/" + cell.probes);
}

// Whether every "KEY=VALUE" in the name of `cell` is in that of `other`.
bool names_no_more_than(const results::Cell& cell, const results::Cell& other) {
  const Strings others = split(other.name, '/');
  return std::ranges::all_of(
      split(cell.name.substr(head_of_name(cell).size()), '/'),
      [&](const auto& part) { return part.empty() || contains(others, part); });
}

}  // namespace

std::string results::Cell::* choose_plugin_pair(const launch::Registry& registry,
                                                const BothSides<std::string>& names,
                                                BothSides<measure::Request>& requests) {
  const std::vector<PluginKind> kinds = plugin_kinds(registry);
  Strings known;
  std::vector<const PluginKind*> shared;
  for (const PluginKind& kind : kinds) {
    known.insert(known.end(), kind.plugins.begin(), kind.plugins.end());
    if (is_of_kind(names[kOld], kind) && is_of_kind(names[kNew], kind)) shared.push_back(&kind);
  }
  for (const std::string& name : names) {
    if (!contains(known, bare_name(name))) {
      if (std::ranges::all_of(names, is_folder)) refuse_folders_without_benchmarks(names);
      throw unknown_name("", "build folder, program or plug-in", name, known);
    }
  }
  if (shared.size() != 1) {
    throw UsageError(fmt::format("'{}' and '{}' are plug-ins of {}", names[kOld], names[kNew],
                                 shared.empty() ? "different kinds" : "more than one kind"),
                     "name two of a kind, as NAME, tracer=NAME, collector=NAME or probes=NAME");
  }
  for (const Side side : kSides) {
    Strings& chosen = (requests[side].selection.*shared.front()->list).names;
    if (!chosen.empty()) {
      throw UsageError(
          fmt::format("OLD and NEW are the plug-ins that --{} would choose", shared.front()->name),
          "leave the flag out");
    }
    chosen = {bare_name(names[side])};
  }
  return shared.front()->part;
}

// The planner accepts undeclared keys if they come from a suite that flags have narrowed, so this
// marks the job as such.
void allow_undeclared_parameters(measure::Job& job) {
  job.narrowed = true;
  for (measure::Selection& selection : job.selections) {
    for (measure::Sweep& sweep : selection.sweeps) {
      if (sweep.origin.empty()) sweep.origin = "--set";
    }
  }
}

void require_declared_by_either(const std::vector<measure::Sweep>& sweeps,
                                const BothSides<SidePlan>& plans) {
  Strings declared;
  for (const SidePlan& side_plan : plans) {
    for (const measure::PlannedCell& planned : side_plan.cells) {
      if (planned.cell.status == results::Status::kFailed) return;  // It may declare the key.
      for (const auto& param : planned.cell.params) add_once(declared, param.name);
    }
  }
  for (const measure::Sweep& sweep : sweeps) {
    if (!contains(declared, sweep.key)) throw unknown_name("", "parameter", sweep.key, declared);
  }
}

void pair_cells(BothSides<SidePlan>& plans, std::string results::Cell::* part) {
  std::vector<measure::PlannedCell> counterparts;
  std::vector<bool> is_paired(plans[kOld].cells.size());
  for (const measure::PlannedCell& planned : plans[kNew].cells) {
    const results::Cell& cell = planned.cell;
    for (std::size_t at = 0; at < is_paired.size(); ++at) {
      const results::Cell& old_cell = plans[kOld].cells[at].cell;
      results::Cell swapped = old_cell;
      swapped.*part = cell.*part;
      if (head_of_name(swapped) != head_of_name(cell) ||
          !(names_no_more_than(old_cell, cell) || names_no_more_than(cell, old_cell))) {
        continue;
      }
      if (!counterparts.empty() && counterparts.back().cell.name == cell.name) {
        throw UsageError(fmt::format("{} has more than one counterpart", cell.name),
                         "give one value to a parameter that only OLD has");
      }
      is_paired[at] = true;
      counterparts.emplace_back(plans[kOld].cells[at]).cell.name = cell.name;
    }
  }
  for (std::size_t at = 0; at < is_paired.size(); ++at) {
    if (!is_paired[at]) counterparts.push_back(plans[kOld].cells[at]);
  }
  plans[kOld].cells = std::move(counterparts);
}

}  // namespace tare::gate
