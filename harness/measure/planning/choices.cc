#include "harness/measure/planning/choices.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/launch/inventory.h"
#include "harness/measure/planning/options.h"

namespace tare::measure {
namespace {

void leave_out(const UsageError& reason, Strings& notices) {
  add_once(notices, fmt::format("left out: {}; {}", reason.what(), reason.fix()));
}

// The names of `list` that some subject has. An unavailable peer is an error if a flag names it,
// and a notice if a suite does.
Strings available_names(const launch::Registry& registry, const std::string& kind,
                        const NameList& list, Strings& notices) {
  const auto exists = [&](const std::string& name) {
    return std::ranges::any_of(registry.subjects(), [&](const launch::Subject& subject) {
      if (kind == "probes") return subject.has_sink(name);
      return name == (kind == "tracer" ? subject.tracer() : subject.collector());
    });
  };
  Strings names;
  for (const std::string& name : list.names) {
    const launch::Unavailable* peer = registry.find_unavailable(kind, name);
    if (exists(name)) {
      names.push_back(name);
    } else if (peer == nullptr) {
      const Strings valid = kind == "probes"   ? launch::names_of(registry.inventory().probes)
                            : kind == "tracer" ? registry.tracers()
                                               : registry.collectors();
      throw unknown_name(list.origin, launch::noun_for(kind), name, valid);
    } else if (list.origin.empty()) {
      throw launch::unavailable_error(*peer);
    } else {
      leave_out(launch::unavailable_error(*peer), notices);
    }
  }
  return names;
}

Strings shapes_asked_for(const Selection& selection) {
  for (const Sweep& sweep : selection.sweeps) {
    if (sweep.key == "shape") return sweep.values;
  }
  return {};
}

std::string pair_name(const std::string& tracer, const std::string& collector) {
  return fmt::format("tracer '{}' with collector '{}'", tracer, collector);
}

std::string how_to_build(const std::string& tracer, const std::string& collector) {
  return fmt::format(
      "add tare_add_subject(TRACER {} COLLECTOR {}) to your CMakeLists.txt and build again", tracer,
      collector);
}

// The pair is built, but without a workload or sink that another subject has.
UsageError built_without(const launch::Subject& subject, const std::string& kind,
                         const std::string& name) {
  return UsageError(fmt::format("{} is not built with the {} '{}'",
                                pair_name(subject.tracer(), subject.collector()), kind, name),
                    how_to_build(subject.tracer(), subject.collector()));
}

// Why the subject can't give the trace that the sink or --keep-traces needs, if it can't.
std::optional<UsageError> lack_of_trace(const launch::Subject* subject, const std::string& sink,
                                        bool keep_traces) {
  if (subject == nullptr || subject->description() == nullptr) return std::nullopt;
  const launch::PluginDescription& tracer = subject->description()->tracer;
  const launch::Promise* records = results::find(tracer.promises, "records");
  const bool is_silent = records != nullptr && *records == launch::Promise{"records", false};
  const std::string lack =
      fmt::format("the tracer '{}' {}", subject->tracer(),
                  is_silent ? "records nothing" : "cannot write a compact dump");
  if (keep_traces && !tracer.dumps) {
    return UsageError("--keep-traces needs a dump, and " + lack,
                      "use --tracer compact or one of its variants");
  }
  const launch::PluginDescription* probes = results::find(subject->description()->probes, sink);
  if (probes == nullptr || !probes->needs_trace || !is_silent) return std::nullopt;
  return UsageError(fmt::format("the probe sink '{}' needs a trace, and {}", sink, lack),
                    "use --tracer compact");
}

}  // namespace

const launch::WorkloadDescription& choose_workload(const launch::Registry& registry,
                                                   const std::string& name,
                                                   const std::string& origin) {
  if (const launch::WorkloadDescription* workload = registry.find_workload(name)) return *workload;
  const launch::Inventory all = registry.inventory();
  if (all.workloads.empty() && !all.faults.empty()) {
    throw UsageError("no subject describes itself: " + all.faults.front(), "build tare again");
  }
  throw unknown_name(origin, "workload", name, launch::names_of(all.workloads));
}

std::vector<Choice> choose_plugins(const launch::Registry& registry, const Selection& selection,
                                   const launch::WorkloadDescription& workload, bool is_suite,
                                   Strings& notices) {
  Selection full = with_defaults(selection);
  if (full.tracers.names.empty()) full.tracers.names = {workload.default_tracer};
  const Strings tracers = available_names(registry, "tracer", full.tracers, notices);
  const Strings collectors = available_names(registry, "collector", full.collectors, notices);
  const Strings sinks = available_names(registry, "probes", full.probes, notices);
  const auto is_flag = [](const NameList& list) {
    return !list.names.empty() && list.origin.empty();
  };
  // If a flag gives one half of a pair and a suite the other, nobody asked for that very pair, so
  // it is no error if it isn't built.
  const bool pair_is_incidental =
      is_suite && is_flag(selection.tracers) != is_flag(selection.collectors);
  const bool keep_traces = *full.keep_traces;
  const Strings shapes = shapes_asked_for(selection);

  std::vector<Choice> choices;
  for (const std::string& collector : collectors) {
    // A collector in another language can't be built with more tracers or sinks, so combinations
    // that it lacks are left out and are no error.
    const bool is_foreign = registry.is_foreign(collector);
    for (const std::string& listed : tracers) {
      for (const std::string& sink : sinks) {
        const auto subject_of = [&](const std::string& tracer) {
          return registry.find_subject(tracer, collector, workload.name, sink, shapes);
        };
        const auto lack_of = [&](const std::string& tracer) {
          return lack_of_trace(subject_of(tracer), sink, keep_traces);
        };
        const bool replaced = selection.tracers.names.empty() && lack_of(listed);
        const std::string tracer = replaced ? "compact" : listed;
        const launch::Subject* subject = subject_of(tracer);
        // A subject that gives no description stays in, to become a failed cell.
        const bool described = subject != nullptr && subject->description() != nullptr;
        if (subject == nullptr || (described && subject->workload(workload.name) == nullptr)) {
          const UsageError why = missing_subject(registry, tracer, collector, workload.name);
          if (!pair_is_incidental && !is_foreign && !(replaced && is_suite)) throw UsageError(why);
          leave_out(why, notices);
        } else if (described && !subject->has_sink(sink)) {
          if (!is_foreign && !(is_suite && is_flag(selection.probes)))
            throw built_without(*subject, "probe sink", sink);
          leave_out(is_foreign ? unknown_name(pair_name(tracer, collector), "probe sink", sink,
                                              launch::names_of(subject->description()->probes))
                               : built_without(*subject, "probe sink", sink),
                    notices);
        } else if (const std::optional<UsageError> lack = lack_of(tracer)) {
          // A sink is an error only if none of the listed tracers can serve it.
          const bool no_other = std::all_of(tracers.begin(), tracers.end(), [&](const auto& name) {
            return lack_of(name).has_value();
          });
          if (is_flag(selection.tracers) && (keep_traces || no_other)) throw UsageError(*lack);
          leave_out(*lack, notices);
        } else {
          choices.push_back({subject, sink});
        }
      }
    }
  }
  return choices;
}

UsageError missing_subject(const launch::Registry& registry, const std::string& tracer,
                           const std::string& collector, const std::string& workload) {
  const std::string pair = pair_name(tracer, collector);
  const launch::Subject* subject = registry.find_subject(tracer, collector, workload);
  if (subject != nullptr && subject->description() != nullptr) {
    if (!subject->has_builder()) return built_without(*subject, "workload", workload);
    return UsageError(fmt::format("{} has no workload '{}'", pair, workload),
                      "it has: " + join(launch::names_of(subject->description()->workloads)));
  }
  if (registry.is_foreign(collector)) {
    return UsageError(fmt::format("the collector '{}' has no tracer '{}'", collector, tracer),
                      "it runs only with --tracer null");
  }
  return UsageError(pair + " is not built", how_to_build(tracer, collector));
}

}  // namespace tare::measure
