#include "reports/history/runs.h"
#include "reports/model/pairing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "reports/formats/text.h"
#include "reports/import/formats.h"
#include "reports/import/gbench/threads.h"
#include "reports/model/labels/display.h"
#include "reports/model/labels/quantity.h"

namespace tare::history {
namespace {

using Facts = std::vector<results::Named<results::Value>>;

// The host name is not among these, because hosted CI runners are alike but have different names.
bool tells_machines_apart(const std::string& fact) {
  return contains({"cpu_model", "architecture", "cpu_count", "cpu_quota", "memory_bytes"}, fact) ||
         fact.ends_with("_cache_bytes");
}

bool is_setup(const std::string& fact) {
  return contains({"kernel", "governor", "smt", "huge_pages", "virtualisation", "clock_source",
                   "version", "compiler", "flags", "library_version", "library_build_type"},
                  fact);
}

// Describes each fact that `matters` and differs. A fact that only one side has is ignored.
Strings differences(const Facts& before, const Facts& after, bool (*matters)(const std::string&)) {
  Strings changes;
  for (const auto& old : before) {
    const auto* now = results::find(after, old.name);
    if (now == nullptr || now->value == old.value || !matters(old.name)) continue;
    const double* from = std::get_if<double>(&old.value);
    const double* to = std::get_if<double>(&now->value);
    // Each kernel keeps a different share of the memory for itself.
    if (old.name == "memory_bytes" && from && to && std::abs(*to - *from) < *from / 10) continue;
    const results::Named<std::string> text = reports::format_fact(old);
    changes.push_back(
        fmt::format("{}: {} to {}", text.name, text.value, reports::format_fact(*now).value));
  }
  return changes;
}

// Merged results keep only the facts that their shards share, which may be none.
const Facts& first_machine(const results::Results& results) {
  return results.merged.empty() ? results.machine : results.merged.front().machine;
}

// The index in `known` of the same kind of machine, which is added if it is new.
std::size_t number_machine(const Facts& machine, std::vector<const Facts*>& known) {
  std::size_t number = 0;
  while (number < known.size() &&
         !differences(*known[number], machine, tells_machines_apart).empty())
    ++number;
  if (number == known.size()) known.push_back(&machine);
  return number;
}

std::string commit_of(const results::Results& results) {
  for (const char* name : {"project_commit", "git_commit", "commit", "revision"}) {
    const auto* fact = results::find(results.build, name);
    if (fact != nullptr) return reports::format_fact(*fact).value;
  }
  return "";
}

void sort_by_start(Runs& runs, Strings& notices) {
  std::multimap<std::string, std::size_t> order;  // Runs that started together keep their order.
  for (const Run& run : runs) {
    if (run.results.started.empty()) {
      notices.push_back(run.file + ": it doesn't say when it ran, so all stay in the order given");
      return;
    }
    order.emplace(run.results.started, order.size());
  }
  Runs given = std::exchange(runs, {});
  for (const auto& [started, index] : order) runs.push_back(std::move(given[index]));
}

// Versions of Google Benchmark differ in how they report threaded benchmarks. This converts every
// run to the latest run's convention, so that an upgrade doesn't show as a step.
void restate_as_in_latest_run(Runs& runs) {
  std::string latest;
  for (const Run& run : runs) {
    for (const results::Cell& cell : run.results.cells) {
      if (gbench::is_threaded(cell)) latest = gbench::library_version(run.results, cell);
    }
  }
  for (Run& run : runs) {
    for (results::Cell& cell : run.results.cells) {
      gbench::restate_threaded(cell, gbench::library_version(run.results, cell), latest);
    }
  }
}

}  // namespace

Runs arrange(Runs runs, Inputs& inputs) {
  if (!inputs.in_order) sort_by_start(runs, inputs.notices);
  restate_as_in_latest_run(runs);
  Strings places;
  places.reserve(runs.size());
  for (const Run& run : runs) {
    constexpr std::string_view kUsual = "/results.json";
    places.push_back(
        run.file.substr(0, run.file.size() - (run.file.ends_with(kUsual) ? kUsual.size() : 0)));
  }
  places = reports::short_paths(places);
  std::vector<const Facts*> machines;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Run& run = runs[i];
    run.results = reports::for_display(std::move(run.results));
    run.commit = commit_of(run.results);
    for (const results::MergedShard& shard : run.results.merged) {
      run.shard_machines[shard.index] = number_machine(shard.machine, machines);
    }
    const Facts& machine = first_machine(run.results);
    run.machine = number_machine(machine, machines);
    if (i == 0) continue;
    const results::Results& before = runs[i - 1].results;
    if (run.machine != runs[i - 1].machine) {
      run.machine_changes = differences(first_machine(before), machine, tells_machines_apart);
    }
    run.setup_changes = differences(first_machine(before), machine, is_setup);
    for (const std::string& change : differences(before.build, run.results.build, is_setup)) {
      run.setup_changes.push_back(change);
    }
  }
  // Runs are named by their paths if all have the same commit, such as that of an installed tare.
  const bool commits_differ = std::any_of(
      runs.begin(), runs.end(), [&](const Run& run) { return run.commit != runs[0].commit; });
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].name = commits_differ && !runs[i].commit.empty() ? runs[i].commit : places[i];
  }
  return runs;
}

Runs read_runs(Inputs& inputs, FunctionRef<void(std::size_t)> before_file) {
  Runs runs;
  runs.reserve(inputs.files.size());
  for (const std::string& file : inputs.files) {
    before_file(runs.size());
    Run& run = runs.emplace_back(Run{file, import::read_document(import::read_text(file), file)});
    for (results::Cell& cell : run.results.cells) cell.series.clear();
    results::use_typical_tails(run.results);
  }
  return arrange(std::move(runs), inputs);
}

}  // namespace tare::history
