#include "harness/gate/compare/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/gate/compare/drift.h"
#include "harness/gate/compare/figures.h"
#include "harness/gate/compare/machines.h"
#include "harness/gate/compare/saved_slopes.h"
#include "harness/gate/compare/stored_conformance.h"
#include "harness/gate/policy/budgets.h"
#include "harness/gate/policy/metrics.h"
#include "harness/gate/policy/names.h"
#include "reports/import/gbench/threads.h"
#include "reports/model/labels/cells.h"
#include "reports/model/missing.h"
#include "tare/metric_table.h"

namespace tare::gate {
namespace {

using results::Cell;
using results::Results;

Strings saved_names(const Results& results) {
  Strings names;
  names.reserve(results.cells.size());
  for (const Cell& cell : results.cells) names.push_back(cell.name);
  return names;
}

void append_rows(Rows& rows, const Rows& more) {
  rows.insert(rows.end(), more.begin(), more.end());
}

void prepare_saved(Results& results) {
  for (Cell& cell : results.cells) {
    cell.series.clear();  // They are large, and cells get copied.
    add_net_event_cost(cell);
  }
}

std::string why_unmeasured(const char* side, const Cell& cell) {
  return fmt::format("{} has status {}: {}", side, to_string(cell.status), cell.reason);
}

void require_measured(const Cell& cell, Rows& rows) {
  if (cell.status == results::Status::kOk) return;
  rows.push_back(invalid_row(cell.name, why_unmeasured("NEW", cell)));
}

// Adds an invalid row for everything that an interrupted run did not measure. Such a row replaces
// one that says the benchmark was added or removed.
void require_complete(const char* side, const Results& results, GateResult& result) {
  const results::Missing missing = results::missing_from(results);
  if (missing.empty()) return;
  std::set<std::string_view> names;
  for (const auto& entry : missing) names.insert(entry.name);
  std::erase_if(result.rows, [&](const Row& row) {
    return row.metric == to_string(Kind::kPresence) && names.contains(row.name);
  });
  for (const auto& [name, reason] : missing) {
    result.rows.push_back(invalid_row(name, fmt::format("{} is incomplete: {}", side, reason)));
  }
  result.notices.push_back(
      fmt::format("{} is incomplete, so no verdict on it holds. To finish it, {}.", side,
                  results::kHowToFinish));
}

// "shard 1/2", or empty for a whole run.
std::string shard_label(const Results& results) {
  return results.shard ? fmt::format("shard {}/{}", results.shard->index, results.shard->count)
                       : "";
}

// If NEW is only some of a run's shards, a benchmark that it lacks may be in another shard. Its row
// stays invalid, but the summary must not advise declaring it removed.
void excuse_other_shards(const Results& old_results, const Results& new_results, Rows& rows) {
  const bool lacks_shards = new_results.shard ? shard_label(old_results) != shard_label(new_results)
                                              : !new_results.merged.empty() &&
                                                    !results::missing_from(new_results).empty();
  if (!lacks_shards) return;
  for (Row& row : rows) {
    if (row.presence != Presence::kVanished) continue;
    row = invalid_row(row.name, "NEW lacks it, and has only some of its run's shards");
  }
}

void note_if_shard(const Results& new_results, GateResult& result) {
  if (!new_results.shard) return;
  result.notices.push_back(fmt::format(
      "NEW is only {}, so this verdict covers only its cells. 'tare merge' joins the shards.",
      shard_label(new_results)));
}

// Describes the first check whose value differs, or returns "". A check that only one side has is
// ignored, since the workload's version may have changed.
std::string differing_check(const Cell& before, const Cell& after) {
  for (const auto& [name, value] : after.checks) {
    const auto* was = results::find(before.checks, name);
    if (was == nullptr || was->value == value) continue;
    return fmt::format("{} is {}, not {}", name, value, was->value);
  }
  return "";
}

std::string why_incomparable(const Cell& before, const Cell& after, bool one_seed) {
  if (after.status != results::Status::kOk && after.status == before.status) {
    return why_unmeasured("NEW, like OLD,", after) +
           "; to judge the rest, leave it out with --filter or the policy's `ignored`";
  }
  if (after.status != results::Status::kOk) return why_unmeasured("NEW", after);
  if (before.status != results::Status::kOk) return why_unmeasured("OLD", before);
  const auto old_work = reports::value_of(before, metrics::kOperations);
  const auto new_work = reports::value_of(after, metrics::kOperations);
  if (reports::is_benchmark(after) || reports::is_log(after)) return "";
  if (old_work && new_work && old_work != new_work) {
    return fmt::format("OLD did {} operations and NEW {}; run both with one preset and input",
                       *old_work, *new_work);
  }
  const std::string difference = one_seed ? differing_check(before, after) : "";
  if (difference.empty()) return "";
  return fmt::format(
      "NEW's checks differ from OLD's ({}): it computed a wrong result, or had another input or "
      "other parameters",
      difference);
}

bool is_one_run(const Results& one, const Results& other) {
  return !one.cells.empty() &&
         std::ranges::equal(one.cells, other.cells, {}, &Cell::metrics, &Cell::metrics);
}

// Restates OLD's threaded benchmarks as NEW's version of Google Benchmark would report them.
Strings restate_as_new(Cell& before, const Results& old_results, const Cell& after,
                       const Results& new_results, Strings& notices) {
  if (!gbench::is_threaded(before)) return {};
  const std::vector<Metric> as_saved = before.metrics;
  Strings unlike = gbench::restate_threaded(before, gbench::library_version(old_results, before),
                                            gbench::library_version(new_results, after));
  if (before.metrics != as_saved) {
    add_once(
        notices,
        "The two versions of Google Benchmark report a benchmark under Threads differently, so "
        "OLD's figures are shown as NEW's version would have given them.");
  }
  return unlike;
}

void add_figure_rows(Results& old_results, const Results& new_results, const Matching& matching,
                     const CompareOptions& options, GateResult& result) {
  std::vector<SavedPair> pairs;
  std::string other_machine;
  for (const auto [old_index, new_index] : matching.pairs) {
    Cell& before = old_results.cells[old_index];
    const Cell& after = new_results.cells[new_index];
    if (std::string why = why_incomparable(before, after, old_results.seed == new_results.seed);
        !why.empty()) {
      result.rows.push_back(invalid_row(after.name, std::move(why)));
      continue;
    }
    const std::string difference =
        options.same_machine
            ? ""
            : machine_difference(machine_of(old_results, before), machine_of(new_results, after));
    if (!difference.empty()) other_machine = difference;
    pairs.push_back({&before, &after, difference.empty(),
                     restate_as_new(before, old_results, after, new_results, result.notices)});
  }
  std::size_t at = 0;
  for (Rows& rows : saved_figure_rows(options.policy, pairs)) {
    const Cell* before = pairs[at].before;
    const Cell* after = pairs[at++].after;
    if (rows.empty()) rows.push_back(invalid_row(after->name, "neither file has a figure for it"));
    for (Row& row : rows) {
      if (before->name != after->name) row.notes.push_back("renamed from " + before->name);
      if (before->checks != after->checks) {
        row.notes.emplace_back("the checks differ, so the two runs had other inputs or seeds");
      }
    }
    append_rows(result.rows, rows);
  }
  append_rows(result.rows, saved_slope_rows(options.policy, pairs));
  if (!other_machine.empty()) {
    result.notices.push_back(fmt::format(
        "The files come from different machines ({}), so their timings can't be judged. If the "
        "hardware is the same, pass --same-machine. To judge the exact figures alone, give the "
        "others gate = false in the policy.",
        other_machine));
  }
}

void add_saved_budget_rows(Results new_results, std::vector<Cell> chosen, const Policy& policy,
                           Rows& rows) {
  for (std::vector<Cell>* cells : {&new_results.cells, &chosen}) {
    for (Cell& sweep : saved_slope_cells(policy, *cells)) cells->push_back(std::move(sweep));
  }
  const bool is_whole = !new_results.shard && results::missing_from(new_results).empty();
  if (is_whole) check_benchmark_patterns(policy, saved_names(new_results));
  std::set<std::string_view> names;
  for (const Cell& cell : chosen) names.insert(cell.name);
  for (Row& row :
       start_budget_rows(policy, new_results.cells, is_whole ? Extent::kWhole : Extent::kPart)) {
    if (!names.contains(row.name)) continue;
    finish_saved_budget(row, new_results.cells);
    rows.push_back(std::move(row));
  }
}

}  // namespace

GateResult compare_saved(Results old_results, Results new_results, const CompareOptions& options) {
  const Policy& policy = options.policy;
  prepare_saved(old_results);
  prepare_saved(new_results);
  const Matching matching =
      match_names(policy, saved_names(old_results), saved_names(new_results), options.filter);
  std::vector<Cell> chosen;
  chosen.reserve(matching.pairs.size() + matching.added.size());
  for (const auto& pair : matching.pairs) chosen.push_back(new_results.cells[pair.new_index]);
  for (const std::size_t index : matching.added) chosen.push_back(new_results.cells[index]);

  const double drift = policy.drift.value_or(kDefaultDrift);
  GateResult result{.command = "compare",
                    .rows = stored_conformance_rows(old_results, new_results, chosen),
                    .details = {{"drift", drift}},
                    .on_inconclusive = policy.on_inconclusive};
  append_rows(result.rows, matching.rows);
  require_complete("OLD", old_results, result);
  require_complete("NEW", new_results, result);
  excuse_other_shards(old_results, new_results, result.rows);
  // Without this row, NEW's cells outside OLD's shard would pass as new benchmarks.
  if (old_results.shard && shard_label(old_results) != shard_label(new_results)) {
    result.rows.push_back(
        invalid_row("(all)", fmt::format("OLD is only {}: join its shards with 'tare merge'",
                                         shard_label(old_results))));
  }
  note_if_shard(new_results, result);
  for (const std::size_t index : matching.added) {
    require_measured(new_results.cells[index], result.rows);
  }
  add_figure_rows(old_results, new_results, matching, options, result);
  add_saved_budget_rows(new_results, chosen, policy, result.rows);
  if (is_one_run(old_results, new_results)) {
    result.notices.emplace_back(
        "OLD and NEW hold the very same measurements, so this says nothing about any change. Check "
        "that NEW is not a copy of OLD.");
  }
  if (std::ranges::any_of(result.rows, [](const Row& row) {
        return row.kind == Kind::kTiming && row.verdict == Verdict::kInconclusive && row.estimate &&
               row.source != Source::kSimulated;
      })) {
    result.notices.push_back(fmt::format(
        "These runs were not paired, so the intervals allow for the swing seen within them and for "
        "{:.3g}% of drift between them (--drift). Longer runs can't remove drift; 'tare gate' "
        "does, by running both in pairs.",
        100 * drift));
  }
  return result;
}

GateResult check_saved(Results results, const CompareOptions& options) {
  prepare_saved(results);
  const Strings names = saved_names(results);
  const Matching matching = match_names(options.policy, names, names, options.filter);
  GateResult result{.command = "compare",
                    .rows = matching.rows,
                    .on_inconclusive = options.policy.on_inconclusive};
  require_complete("NEW", results, result);
  note_if_shard(results, result);
  std::vector<Cell> chosen;
  chosen.reserve(matching.pairs.size());
  for (const auto& pair : matching.pairs) {
    require_measured(chosen.emplace_back(results.cells[pair.new_index]), result.rows);
  }
  append_rows(result.rows, stored_conformance_rows({}, results, chosen));
  add_saved_budget_rows(results, chosen, options.policy, result.rows);
  return result;
}

}  // namespace tare::gate
