#include "harness/machine/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/machine/machine.h"
#include "reports/formats/json.h"
#include "reports/formats/text.h"
#include "reports/model/labels/quantity.h"
#include "runtime/base/clock.h"
#include "runtime/base/cpu_list.h"

namespace tare::machine {
namespace {

constexpr std::size_t kDoctorWidth = 100;
constexpr std::size_t kMostEventsShown = 12;

std::string labelled_lines(std::string_view label, const std::string& text) {
  std::string lines;
  std::string margin = fmt::format("  {:<21} ", label);
  for (const std::string& line : reports::wrap(text, kDoctorWidth - 24)) {
    lines.append(margin).append(line).append("\n");
    margin.assign(24, ' ');
  }
  return lines;
}

std::string facts_text(std::string_view title, const Facts& facts) {
  std::string text = fmt::format("{}\n", title);
  for (auto [name, value] : facts) {
    if (name == "event_sources") continue;  // They get a section of their own.
    if (const double* number = std::get_if<double>(&value)) {
      const std::string unit = name.substr(name.rfind('_') + 1);
      const bool has_unit = unit == "bytes" || unit == "ns";
      if (has_unit) name.erase(name.rfind('_'));
      value = has_unit ? reports::format_quantity(*number, unit) : fmt::format("{}", *number);
    }
    if (name != "perf_event_paranoid") std::replace(name.begin(), name.end(), '_', ' ');
    text += labelled_lines(name, std::get<std::string>(value));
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
  return labelled_lines(source.name, join(parts, "; "));
}

Json facts_json(const Facts& facts) {
  Json object = Json::object();
  for (const auto& [name, value] : facts) object[name] = value;
  return object;
}

}  // namespace

Diagnosis diagnose(const std::vector<unsigned>& cpus) {
  MachineQuery query{.cpus = usable_cpus(cpus), .noise_window_ns = kNsPerSecond};
  Diagnosis diagnosis;
  std::vector<Lack> of_subjects;
  try {
    const launch::Registry registry = launch::Registry::load();
    query.missing_peers = registry.unavailable();
    std::vector<const launch::Subject*> subjects;
    for (const launch::Subject& subject : registry.subjects()) {
      if (subject.has_builder()) continue;  // Asking for its description would build it.
      subjects.push_back(&subject);
      if (subject.description() != nullptr) continue;
      of_subjects.push_back({subject.tracer() + "+" + subject.collector(), subject.fault(),
                             "build it again: ci/build"});
    }
    diagnosis.build = describe_build(subjects);
  } catch (const UsageError& error) {
    diagnosis.build = describe_build({});
    of_subjects.push_back(
        {"subjects", error.what(), error.fix().empty() ? "ci/build" : error.fix()});
  }
  diagnosis.machine = describe_machine(query);
  diagnosis.lacks = find_lacks(query, diagnosis.machine);
  diagnosis.lacks.insert(diagnosis.lacks.end(), of_subjects.begin(), of_subjects.end());
  return diagnosis;
}

std::string diagnosis_text(const Diagnosis& diagnosis) {
  std::string text = facts_text("Machine", diagnosis.machine) +
                     facts_text("Build", diagnosis.build) + "Event sources\n";
  for (const counters::Pmu& source : diagnosis.sources) text += source_text(source);
  if (diagnosis.sources.empty()) text += "  none\n";
  text += diagnosis.lacks.empty() ? "\nNothing is lacking.\n" : "\nLacks\n";
  for (const Lack& lack : diagnosis.lacks) {
    // A fix is not wrapped, so that it can be copied.
    text += labelled_lines(lack.name, lack.problem) + fmt::format("{:24}fix: {}\n", "", lack.fix);
  }
  return without_controls(text);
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
  for (const Lack& lack : diagnosis.lacks) {
    document["lacks"].push_back(
        {{"name", lack.name}, {"problem", lack.problem}, {"fix", lack.fix}});
  }
  return document.dump({.indent = 2, .whole_as_integer = true}) + "\n";
}

}  // namespace tare::machine
