#include "harness/measure/fingerprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "harness/launch/loaded_files.h"
#include "harness/launch/version.h"
#include "reports/formats/text.h"
#include "runtime/base/paths.h"

namespace tare::measure {
namespace {

// The timeout, the precision and the time limit are left out, since a resumed run may want others.
std::string plan_line(const PlannedCell& planned) {
  Strings facts{planned.cell.name, fmt::format("repetitions={}", planned.repetitions),
                fmt::format("seed={}", planned.seed)};
  for (const auto& param : planned.cell.params) facts.push_back(param.name + "=" + param.value);
  if (!planned.counters.empty()) facts.push_back("counters=" + join(planned.counters, ","));
  if (!planned.cell.input.empty()) facts.push_back("input=" + absolute_path(planned.cell.input));
  if (planned.simulate == Simulate::kAuto) facts.emplace_back("simulate=auto");
  if (planned.simulate == Simulate::kAlways) facts.emplace_back("simulate=true");
  if (planned.cell.is_sequential) facts.emplace_back("sequential");
  if (planned.warmups > 0) facts.push_back(fmt::format("warmup={}", planned.warmups));
  if (planned.keeps_trace) facts.emplace_back("keep-traces");
  if (planned.users_command) {
    facts.push_back(
        reports::printable(shell_line(planned.users_command->invocation.own_arguments())));
  }
  return "plan: " + join(facts, " ");
}

// The input itself or, for a workload that takes a folder, every file under it.
Strings files_of_input(const std::string& path) {
  namespace fs = std::filesystem;
  if (!is_folder(path)) return {path};
  Strings files;
  std::error_code error;
  for (fs::recursive_directory_iterator next(path, error), end; !error && next != end;
       next.increment(error)) {
    std::error_code dangling;
    if (next->is_regular_file(dangling)) files.push_back(next->path());
  }
  if (error) throw UsageError(fmt::format("{}: cannot read the folder: {}", path, error.message()));
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

std::string fingerprint(const Plan& plan, const results::Results& header) {
  Strings lines{fmt::format("build: tare {}", launch::kVersion),
                fmt::format("plan: seed={}", header.seed)};
  if (header.shard)
    lines.push_back(fmt::format("plan: shard={}/{}", header.shard->index, header.shard->count));
  Strings inputs;
  Strings programs;
  for (const PlannedCell& planned : plan.cells) {
    lines.push_back(plan_line(planned));
    if (planned.cell.status != results::Status::kOk) continue;
    if (!planned.cell.input.empty()) add_once(inputs, planned.cell.input);
    if (!planned.users_command) {
      add_once(programs, planned.subject->program());
      continue;
    }
    for (const std::string& program : planned.users_command->programs) add_once(inputs, program);
  }
  for (const std::string& input : inputs) {
    for (const std::string& path : files_of_input(input)) {
      lines.push_back(
          fmt::format("input: {} with digest {:016x}", absolute_path(path), digest_of_file(path)));
    }
  }
  for (const std::string& path : programs) {
    lines.push_back(
        fmt::format("build: {} with digest {:016x}", path, launch::digest_of_program(path)));
  }
  for (const auto& fact : header.machine) {
    const auto* text = std::get_if<std::string>(&fact.value);
    // Numeric facts, such as the noise, are measured and so differ every time. The missing_ facts
    // name absent tools, and installing one changes no figure.
    if (text == nullptr || fact.name.starts_with("missing_")) continue;
    if (fact.name == "event_sources") continue;  // The kernel numbers them anew at each boot.
    lines.push_back(fmt::format("machine: {}={}", fact.name, *text));
  }
  return join(lines, "\n") + "\n";
}

Strings cells_planned_in(const std::string& fingerprint) {
  constexpr std::string_view kTopic = "plan: ";
  Strings names;
  for (const std::string& line : split(fingerprint, '\n')) {
    const std::size_t end = line.find(" repetitions=", kTopic.size());
    if (!line.starts_with(kTopic) || end == std::string::npos) continue;
    names.push_back(line.substr(kTopic.size(), end - kTopic.size()));
  }
  return names;
}

std::string fingerprint_difference(const std::string& earlier, const std::string& now) {
  if (earlier == now) return {};
  const Strings before = split(earlier, '\n');
  const Strings after = split(now, '\n');
  const auto [was, is] = std::mismatch(before.begin(), before.end(), after.begin(), after.end());
  const std::string old_line = was == before.end() ? "" : *was;
  const std::string new_line = is == after.end() ? "" : *is;
  // If one plan has more cells, the other fingerprint has already moved on to its next topic.
  const std::string topic =
      split(old_line.starts_with("plan:") || new_line.empty() ? old_line : new_line, ':')[0];
  const auto fact_of = [&](const std::string& line) {
    return line.starts_with(topic + ": ") ? line.substr(topic.size() + 2) : "nothing more";
  };
  return fmt::format("the {} differs\n  then: {}\n  now:  {}", topic, fact_of(old_line),
                     fact_of(new_line));
}

}  // namespace tare::measure
