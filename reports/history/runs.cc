#include "reports/history/runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reports/formats/text.h"
#include "reports/import/formats.h"
#include "reports/import/gbench/threads.h"
#include "reports/model/labels/display.h"
#include "reports/model/labels/quantity.h"

namespace tare::history {
namespace {

using Facts = std::vector<results::Named<results::Value>>;

// A host's name is not among these: hosted runners are alike, and each has its own.
bool tells_machines_apart(const std::string& fact) {
  return contains({"cpu_model", "architecture", "cpu_count", "cpu_quota", "memory_bytes"}, fact) ||
         fact.ends_with("_cache_bytes");
}

bool is_setup(const std::string& fact) {
  return contains({"kernel", "governor", "smt", "huge_pages", "virtualisation", "clock_source",
                   "version", "compiler", "flags", "library_version", "library_build_type"},
                  fact);
}

// Facts that only one side has say nothing.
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

// Its kind's place in `known`, where it is added if it is new.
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

Runs in_order_of_time(Runs runs, Strings& notices) {
  const auto untimed = std::find_if(runs.begin(), runs.end(),
                                    [](const Run& run) { return run.results.started.empty(); });
  if (untimed != runs.end()) {
    notices.push_back(untimed->file +
                      ": it doesn't say when it ran, so all stay in the order given");
    return runs;
  }
  std::vector<std::size_t> order(runs.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::tie(runs[a].results.started, a) < std::tie(runs[b].results.started, b);
  });
  Runs sorted;
  sorted.reserve(runs.size());
  for (const std::size_t index : order) sorted.push_back(std::move(runs[index]));
  return sorted;
}

// Or an upgrade of Google Benchmark would show as a step in every threaded benchmark.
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
  if (!inputs.in_order) runs = in_order_of_time(std::move(runs), inputs.notices);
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
  // One commit throughout, such as an installed tare's, tells no run from another.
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
  }
  return arrange(std::move(runs), inputs);
}

}  // namespace tare::history
