#include "reports/model/labels/conformance_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/formats/text.h"
#include "reports/model/labels/cells.h"
#include "tare/traits.h"

namespace tare::reports {
namespace {

std::string describe_failures(const ConformanceSummary& summary, bool has_scores) {
  constexpr std::size_t kMostNamedChecks = 3;
  std::vector<std::string> checks = summary.broken;
  if (checks.size() > kMostNamedChecks + 1) {
    checks.resize(kMostNamedChecks);
    checks.push_back(fmt::format("{} more", summary.broken.size() - kMostNamedChecks));
  }
  return fmt::format(
      "{} does not conform: it fails {}.{}", capitalised(summary.title()), join_as_prose(checks),
      has_scores ? " Its figures are marked, as they may owe something to the fault." : "");
}

}  // namespace

std::string ConformanceSummary::title() const {
  return fmt::format("the {} {}", kind == "probes" ? "probe sink" : kind, plugin);
}

std::string ConformanceSummary::summary() const {
  if (!is_checked()) return "not checked";
  if (!conforms()) return fmt::format("fails {} of {}", broken.size(), broken.size() + passed);
  return fmt::format("passes {}{}", passed, skipped > 0 ? fmt::format(", skips {}", skipped) : "");
}

ConformanceSummary conformance_of(const results::Results& results, const std::string& kind,
                                  const std::string& plugin) {
  ConformanceSummary summary{kind, plugin};
  for (const results::ConformanceCheck& check : results.conformance) {
    if (check.kind != kind || check.plugin != plugin) continue;
    if (check.breaks_promise()) summary.broken.push_back(check.name);
    if (check.result == results::CheckResult::kPass) ++summary.passed;
    if (check.result == results::CheckResult::kSkipped) ++summary.skipped;
  }
  return summary;
}

std::vector<ConformanceSummary> conformance_summaries(const results::Results& results) {
  std::vector<ConformanceSummary> all;
  const auto add = [&](const std::string& kind, const std::string& plugin) {
    const auto is_same = [&](const ConformanceSummary& s) {
      return s.kind == kind && s.plugin == plugin;
    };
    if (std::none_of(all.begin(), all.end(), is_same)) {
      all.push_back(conformance_of(results, kind, plugin));
    }
  };
  for (const results::ConformanceCheck& check : results.conformance) add(check.kind, check.plugin);
  for (const Cell& cell : results.cells) {
    if (is_log(cell) || is_benchmark(cell) || is_command(cell)) continue;
    add("tracer", cell.tracer);
    add("collector", cell.collector);
    if (cell.probes != kNoProbes) add("probes", cell.probes);
  }
  return all;
}

std::vector<std::string> describe_conformance(const results::Results& results) {
  std::vector<std::string> sentences;
  std::vector<std::string> conforming;
  std::vector<std::string> unchecked;
  std::size_t passed = 0;
  std::size_t skipped = 0;
  for (const ConformanceSummary& summary : conformance_summaries(results)) {
    const std::string name = summary.kind == "probes" ? "probes=" + summary.plugin : summary.plugin;
    if (!summary.is_checked()) {
      unchecked.push_back(name);
    } else if (summary.conforms()) {
      conforming.push_back(name);
      passed += summary.passed;
      skipped += summary.skipped;
    } else {
      const auto uses_plugin = [&](const Cell& cell) {
        return setting(cell, summary.kind) == summary.plugin;
      };
      sentences.push_back(
          describe_failures(summary, !filter(all_cells(results), uses_plugin).empty()));
    }
  }
  if (!conforming.empty()) {
    sentences.push_back(
        fmt::format("No promise was broken by {}: {} passed{}.", join_as_prose(conforming),
                    count_of(passed, "check"),
                    skipped > 0 ? fmt::format(", and {} could not run", skipped) : ""));
  }
  if (!unchecked.empty()) {
    sentences.push_back(
        fmt::format("Conformance was not checked for {}.", join_as_prose(unchecked)));
  }
  return sentences;
}

}  // namespace tare::reports
