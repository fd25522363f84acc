#include <fmt/core.h>

#include <algorithm>

#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/counters/events/host.h"
#include "harness/machine/lacks.h"
#include "harness/machine/machine.h"
#include "reports/formats/json.h"
#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "runtime/base/clock.h"
#include "runtime/base/cpu_list.h"

namespace tare::cli {
namespace {

constexpr std::size_t kDoctorWidth = 100;
constexpr std::size_t kMostEventsShown = 12;

struct Diagnosis {
  machine::Facts machine;
  machine::Facts build;
  std::vector<counters::Pmu> sources = counters::Host::read().pmus;
  std::vector<machine::Lack> lacks;
};

Diagnosis diagnose(const Arguments& arguments) {
  measure::Request request;
  if (const auto cpus = arguments.find("--cpus")) measure::apply_option(request, "cpus", *cpus);
  machine::MachineQuery query{.cpus = machine::usable_cpus(request.cpus),
                              .noise_window_ns = kNsPerSecond};
  Diagnosis diagnosis;
  std::vector<machine::Lack> of_subjects;
  try {
    const launch::Registry registry = launch::Registry::load();
    query.missing_peers = registry.unavailable();
    std::vector<const launch::Subject*> subjects;
    for (const launch::Subject& subject : registry.subjects()) {
      if (subject.has_builder()) continue;  // Asking would build it.
      subjects.push_back(&subject);
      if (subject.description() != nullptr) continue;
      of_subjects.push_back({subject.tracer() + "+" + subject.collector(), subject.fault(),
                             "build it again: ci/build"});
    }
    diagnosis.build = machine::describe_build(subjects);
  } catch (const UsageError& error) {
    diagnosis.build = machine::describe_build({});
    of_subjects.push_back(
        {"subjects", error.what(), error.fix().empty() ? "ci/build" : error.fix()});
  }
  diagnosis.machine = machine::describe_machine(query);
  diagnosis.lacks = machine::find_lacks(query, diagnosis.machine);
  diagnosis.lacks.insert(diagnosis.lacks.end(), of_subjects.begin(), of_subjects.end());
  return diagnosis;
}

std::string hanging(std::string_view label, const std::string& text) {
  std::string lines;
  std::string margin = fmt::format("  {:<21} ", label);
  for (const std::string& line : reports::wrap(text, kDoctorWidth - 24)) {
    lines.append(margin).append(line).append("\n");
    margin.assign(24, ' ');
  }
  return lines;
}

std::string facts_text(std::string_view title, const machine::Facts& facts) {
  std::string text = fmt::format("{}\n", title);
  for (auto [name, value] : facts) {
    if (name == "event_sources") continue;  // They have a section.
    if (const double* number = std::get_if<double>(&value)) {
      const std::string unit = name.substr(name.rfind('_') + 1);
      const bool has_unit = unit == "bytes" || unit == "ns";
      if (has_unit) name.erase(name.rfind('_'));
      value = has_unit ? reports::format_quantity(*number, unit) : fmt::format("{}", *number);
    }
    if (name != "perf_event_paranoid") std::replace(name.begin(), name.end(), '_', ' ');
    text += hanging(name, std::get<std::string>(value));
  }
  return text + "\n";
}

std::string source_text(const counters::Pmu& source) {
  Strings parts{fmt::format("type {}", source.type)};
  if (source.is_core) parts.emplace_back("the cores' PMU");
  if (!source.system_cpus.empty()) {
    parts.push_back("whole system only, read on CPUs " + format_cpu_list(source.system_cpus));
  }
  const Strings events = source.events();
  if (events.size() > kMostEventsShown) {
    parts.push_back(fmt::format("{} events, which --json lists", events.size()));
  } else if (!events.empty()) {
    parts.push_back("events: " + join(events));
  }
  return hanging(source.name, join(parts, "; "));
}

std::string diagnosis_text(const Diagnosis& diagnosis) {
  std::string text = facts_text("Machine", diagnosis.machine) +
                     facts_text("Build", diagnosis.build) + "Event sources\n";
  for (const counters::Pmu& source : diagnosis.sources) text += source_text(source);
  if (diagnosis.sources.empty()) text += "  none\n";
  text += diagnosis.lacks.empty() ? "\nNothing is lacking.\n" : "\nLacks\n";
  for (const machine::Lack& lack : diagnosis.lacks) {
    // A fix stays on one line, to be copied.
    text += hanging(lack.name, lack.problem) + fmt::format("{:24}fix: {}\n", "", lack.fix);
  }
  return without_controls(text);
}

Json facts_json(const machine::Facts& facts) {
  Json object = Json::object();
  for (const auto& [name, value] : facts) object[name] = value;
  return object;
}

std::string diagnosis_json(const Diagnosis& diagnosis) {
  Json document{{"format", "tare-doctor"},
                {"version", 1},
                {"machine", facts_json(diagnosis.machine)},
                {"build", facts_json(diagnosis.build)},
                {"event_sources", Json::array()},
                {"lacks", Json::array()}};
  for (const counters::Pmu& source : diagnosis.sources) {
    document["event_sources"].push_back({{"name", source.name},
                                         {"type", source.type},
                                         {"core", source.is_core},
                                         {"system_wide_only", !source.system_cpus.empty()},
                                         {"events", source.events()}});
  }
  for (const machine::Lack& lack : diagnosis.lacks) {
    document["lacks"].push_back(
        {{"name", lack.name}, {"problem", lack.problem}, {"fix", lack.fix}});
  }
  return document.dump({.indent = 2, .whole_as_integer = true}) + "\n";
}

Exit doctor(const Arguments& arguments) {
  const Diagnosis diagnosis = diagnose(arguments);
  print(arguments.json ? diagnosis_json(diagnosis) : diagnosis_text(diagnosis));
  return Exit::kFine;
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Show what this machine can measure, how noisy it is, and how to fix each lack",
      .options = {{"--cpus", "LIST", "Examine these CPUs, like 0,2-5 (default: all)"}},
      .examples = "  tare doctor\n  tare doctor --cpus 2-3 --json",
      .run = doctor};
}

}  // namespace tare::cli
