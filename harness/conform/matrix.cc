#include "harness/conform/matrix.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "reports/formats/junit.h"
#include "reports/formats/text.h"

namespace tare::conform {
namespace {

using results::CheckResult;
using results::ConformanceCheck;

constexpr std::size_t kLineColumns = 100;

Strings distinct(const Checks& checks, std::string ConformanceCheck::* field) {
  Strings values;
  for (const ConformanceCheck& check : checks) add_once(values, check.*field);
  return values;
}

Checks having(Checks checks, std::string ConformanceCheck::* field, const std::string& value) {
  std::erase_if(checks, [&](const ConformanceCheck& check) { return check.*field != value; });
  return checks;
}

// Leaves out the rows that report on a whole plug-in, which have no place in a matrix.
Checks single_checks(Checks checks) {
  std::erase_if(checks, [](const ConformanceCheck& check) { return check.requirement.empty(); });
  return checks;
}

std::string heading_of(const std::string& kind) {
  return kind == "tracer" ? "Tracers" : kind == "collector" ? "Collectors" : "Probe sinks";
}

std::string mark_of(const ConformanceCheck& check) {
  constexpr std::array kMarks{"pass", "FAIL", "-", "skip"};  // Indexed by CheckResult.
  std::string mark = kMarks.at(static_cast<std::size_t>(check.result));
  if (check.failures > 0 && check.runs > 1)
    mark += fmt::format(" {}/{}", check.failures, check.runs);
  return check.promised || check.runs == 0 ? mark : "(" + mark + ")";
}

std::size_t widest(const Strings& column) {
  std::size_t width = 0;
  for (const std::string& text : column) width = std::max(width, text.size());
  return width;
}

// A row for each check and a column for each plug-in. If the lines would be too long, the columns
// are split into several bands, one below the other.
std::string matrix_of(const std::string& kind, const Checks& checks) {
  const Strings names = distinct(checks, &ConformanceCheck::name);
  Strings labels{heading_of(kind)};
  labels.insert(labels.end(), names.begin(), names.end());
  const std::size_t label_width = widest(labels);
  for (std::string& label : labels) label.resize(label_width, ' ');
  std::string out;
  Strings lines = labels;
  const auto end_band = [&] {
    for (const std::string& line : lines) out += std::string(trim(line)) + "\n";
    out += "\n";
    lines = labels;
  };
  for (const std::string& plugin : distinct(checks, &ConformanceCheck::plugin)) {
    const Checks own = having(checks, &ConformanceCheck::plugin, plugin);
    Strings column{plugin};
    for (const std::string& name : names) {
      const ConformanceCheck* check = results::find(own, name);
      column.push_back(check != nullptr ? mark_of(*check) : "");
    }
    const std::size_t width = widest(column);
    if (lines != labels && lines[0].size() + 2 + width > kLineColumns) end_band();
    for (std::size_t row = 0; row < lines.size(); ++row) {
      lines[row] += fmt::format("  {:<{}}", column[row], width);
    }
  }
  end_band();
  return out;
}

std::string indented(std::string_view text, std::string_view indent) {
  std::string out;
  for (const std::string& line : pieces_of(text, '\n')) out += fmt::format("{}{}\n", indent, line);
  return out;
}

std::string evidence_of(const ConformanceCheck& check) {
  std::string out = check.requirement.empty() ? "" : "Required: " + check.requirement + "\n";
  return out + "Found: " + check.detail + "\nRepeat: " + check.command;
}

std::string skips_of(const Checks& checks) {
  Strings lines;  // A plug-in that can't run here skips every check for one reason.
  std::vector<Strings> names;
  for (const ConformanceCheck& check : checks) {
    if (check.result != CheckResult::kSkipped) continue;
    const std::size_t at =
        add_once(lines, fmt::format("{} {}: {}", check.kind, check.plugin, check.detail));
    names.resize(lines.size());
    if (!check.requirement.empty()) names[at].push_back(check.name);
  }
  std::string out;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string which =
        names[at].size() > 3 ? reports::count_of(names[at].size(), "check") : join(names[at]);
    out += fmt::format("skip {}{}\n", lines[at], which.empty() ? "" : " (" + which + ")");
  }
  return out.empty() ? out : out + "\n";
}

std::string totals_of(const Checks& checks) {
  std::array<std::size_t, 4> counts{};
  std::size_t runs = 0;
  std::size_t failed_runs = 0;
  bool some_tried = false;
  for (const ConformanceCheck& check : checks) {
    ++counts.at(static_cast<std::size_t>(check.result));
    runs += check.runs;
    failed_runs += check.failures;
    some_tried = some_tried || (!check.promised && check.runs > 0);
  }
  std::string out = fmt::format("{} passed, {} failed, {} not promised (-), {} skipped", counts[0],
                                counts[1], counts[2], counts[3]);
  if (runs > checks.size() - counts[2])
    out += fmt::format("; {} of {} runs failed", failed_runs, runs);
  return out + (some_tried ? ". Brackets mark what was tried though not promised.\n" : ".\n");
}

junit::Case case_of(const ConformanceCheck& check) {
  if (check.result == CheckResult::kPass) {
    return {check.name, junit::Status::kPassed, "", check.detail, check.seconds};
  }
  if (check.result != CheckResult::kFail)
    return {check.name, junit::Status::kSkipped, check.detail};
  return {check.name, junit::Status::kFailure, split(check.detail, '\n').front(),
          evidence_of(check), check.seconds};
}

}  // namespace

std::string terminal_matrix(const Checks& checks) {
  std::string out;
  const Checks singles = single_checks(checks);
  for (const std::string& kind : distinct(singles, &ConformanceCheck::kind)) {
    out += matrix_of(kind, having(singles, &ConformanceCheck::kind, kind));
  }
  out += skips_of(checks);
  for (const ConformanceCheck& check : checks) {
    if (check.result != CheckResult::kFail) continue;
    out += fmt::format("{} {} {}: {}\n{}\n", mark_of(check), check.kind, check.plugin, check.name,
                       indented(evidence_of(check), "  "));
  }
  return without_controls(out + totals_of(checks));
}

std::string terminal_list(const Checks& checks) {
  Strings parts;
  const Checks singles = single_checks(checks);
  for (const std::string& kind : distinct(singles, &ConformanceCheck::kind)) {
    const Checks of_kind = having(singles, &ConformanceCheck::kind, kind);
    std::string& out = parts.emplace_back(heading_of(kind) + "\n");
    for (const std::string& name : distinct(of_kind, &ConformanceCheck::name)) {
      const ConformanceCheck& check = *results::find(of_kind, name);
      out +=
          fmt::format("  {} ({})\n", name, check.promises.empty() ? "core" : join(check.promises));
      out += indented(join(reports::wrap(check.requirement, kLineColumns - 6), "\n"), "      ");
    }
  }
  return without_controls(join(parts, "\n") +
                          skips_of(having(checks, &ConformanceCheck::requirement, "")));
}

std::string junit_xml(const Checks& checks) {
  std::vector<junit::Suite> suites;
  for (const ConformanceCheck& check : checks) {
    const std::string name = check.kind + "." + check.plugin;
    if (suites.empty() || suites.back().name != name) suites.push_back({name});
    suites.back().cases.push_back(case_of(check));
  }
  return junit::to_xml("tare conform", suites);
}

}  // namespace tare::conform
