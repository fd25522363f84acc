#include "harness/gate/planning/conformance.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/measure/conformance.h"

namespace tare::gate {
namespace {

using results::CheckResult;
using results::ConformanceCheck;

std::string row_name_of(const ConformanceCheck& check) { return check.kind + " " + check.plugin; }

conform::Checks check_side(const SideToCheck& side, const RunContext& context) {
  if (side.cells.empty()) return {};
  measure::Plan plan;
  for (const measure::PlannedCell* planned : side.cells) plan.cells.push_back(*planned);
  conform::Checks checks =
      conform::check_plugins(*side.registry, measure::plugins_of(plan),
                             {.cpus = context.cpus,
                              .use_cache = true,
                              .max_time_s = std::max(context.deadline.left_s(), 0.0)});
  for (ConformanceCheck& check : checks) {
    // If the deadline stopped a program while it listed its checks, that is no failure.
    if (check.result == CheckResult::kFail && check.runs == 0 && context.deadline.left_s() <= 0) {
      check.result = CheckResult::kSkipped;
      check.detail = conform::kOutOfTime;
    }
    if (!check.breaks_promise()) continue;
    for (measure::PlannedCell* planned : side.cells) {
      results::Cell& cell = planned->cell;
      if (!contains(
              {"tracer " + cell.tracer, "collector " + cell.collector, "probes " + cell.probes},
              row_name_of(check))) {
        continue;
      }
      cell.status = results::Status::kFailed;
      cell.reason = fmt::format("{} does not conform, so it was not timed", check.plugin);
    }
  }
  return checks;
}

// Adds one side's check results for the row's plug-in. Returns whether any check passed.
bool add_side_to(Row& row, Side side, const conform::Checks& checks) {
  std::size_t passed = 0;
  std::size_t late = 0;
  std::string skipped_for;
  for (const ConformanceCheck& check : checks) {
    if (row_name_of(check) != row.name) continue;
    if (check.breaks_promise()) {
      worsen(row, Verdict::kInvalid,
             fmt::format("{} fails {}: {}", name_of(side), check.name, check.detail));
      if (!check.command.empty()) row.notes.push_back("to repeat it: " + check.command);
    } else if (check.result == CheckResult::kPass) {
      ++passed;
    } else if (check.detail == conform::kOutOfTime) {
      ++late;
    } else if (check.result == CheckResult::kSkipped) {
      skipped_for = check.detail;
    }
  }
  if (late > 0) {
    worsen(row, Verdict::kInconclusive,
           fmt::format("the time ran out before all of {}'s checks had run", name_of(side)));
  } else if (passed == 0 && !skipped_for.empty()) {
    row.notes.push_back(fmt::format("{} was not checked: {}", name_of(side), skipped_for));
  }
  return passed > 0;
}

// The checks that OLD passed and that have `result` in NEW. The name "suite" stands for all checks.
Strings passed_only_by_old(const Row& row, const BothSides<conform::Checks>& checks,
                           CheckResult result) {
  Strings names;
  for (const ConformanceCheck& check : checks[kNew]) {
    const auto passed_before = [&](const ConformanceCheck& before) {
      return row_name_of(before) == row.name &&
             (before.name == check.name || check.name == "suite") &&
             before.result == CheckResult::kPass;
    };
    if (row_name_of(check) == row.name && check.result == result &&
        check.detail != conform::kOutOfTime && std::ranges::any_of(checks[kOld], passed_before)) {
      names.push_back(check.name);
    }
  }
  return names;
}

void add_passes_lost(Row& row, const BothSides<conform::Checks>& checks) {
  if (const Strings names = passed_only_by_old(row, checks, CheckResult::kNotPromised);
      !names.empty()) {
    worsen(row, Verdict::kRegression, "NEW no longer promises to pass " + join(names));
  }
  if (const Strings names = passed_only_by_old(row, checks, CheckResult::kSkipped);
      !names.empty()) {
    worsen(row, Verdict::kInconclusive, "NEW skips what OLD passes: " + join(names));
  }
}

}  // namespace

Rows check_conformance(const BothSides<SideToCheck>& sides, const RunContext& context) {
  BothSides<conform::Checks> checks;
  Strings names;
  for (const Side side : {kNew, kOld}) {
    checks[side] = check_side(sides[side], context);
    for (const ConformanceCheck& check : checks[side]) add_once(names, row_name_of(check));
  }
  Rows rows;
  for (const std::string& name : names) {
    Row& row = rows.emplace_back(Row{.name = name,
                                     .metric = std::string(to_string(Kind::kConformance)),
                                     .kind = Kind::kConformance});
    const bool new_passed = add_side_to(row, kNew, checks[kNew]);
    const bool old_passed = add_side_to(row, kOld, checks[kOld]);
    add_passes_lost(row, checks);
    if (row.verdict == Verdict::kPass && !new_passed && !old_passed) row.kind = Kind::kShown;
  }
  return rows;
}

}  // namespace tare::gate
