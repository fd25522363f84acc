// The flags and the output of a binary from `go test -c`.
#include <fmt/core.h>

#include <algorithm>

#include "harness/gate/planning/program.h"
#include "reports/import/go_benchmarks.h"
#include "runtime/base/units.h"

namespace tare::gate {
namespace {

// Go matches each level of a name by itself.
std::string go_filter(const std::string& name) {
  Strings levels = split(name, '/');
  for (std::string& level : levels) level = exact_filter(level);
  return "-test.bench=" + join(levels, "/");
}

// Throws UsageError.
std::vector<results::Cell> go_cells_in(const std::string& output) {
  return import::read_go_test(output, "its output").cells;
}

}  // namespace

// Only running a benchmark shows its sub-benchmarks. With one CPU, names get no suffix.
results::Cell Program::list_go(std::vector<ListedBenchmark>& benchmarks, double timeout_s) const {
  launch::LaunchResult ended =
      launch({}, {"-test.run=^$", "-test.bench=.", "-test.benchtime=1x", "-test.cpu=1"}, timeout_s,
             ScratchFolder());
  try {
    const std::vector<results::Cell> cells = go_cells_in(ended.output);
    for (const results::Cell& cell : cells) {
      // A failure is also reported under the names of its parents.
      const auto is_child = [&](const results::Cell& other) {
        return other.name.starts_with(cell.name + "/");
      };
      if (cell.status == results::Status::kOk || std::ranges::none_of(cells, is_child))
        benchmarks.push_back({cell.name});
    }
    // Go exits with 1 after a failure that it survived, which then shows in that benchmark's row.
    const bool has_failure =
        std::ranges::count(cells, results::Status::kFailed, &results::Cell::status) > 0;
    if (ended.exit_code != 0 && (ended.exit_code != 1 || !has_failure)) {
      return failed_cell(ended.message("asked to run each benchmark once, it"));
    }
  } catch (const UsageError& error) {
    return failed_cell(error.what());
  }
  return {};  // Most packages have tests, and no benchmark.
}

Program::Run Program::run_go(const Strings& before, const ListedBenchmark& benchmark,
                             double min_time_s, double timeout_s,
                             const ScratchFolder& scratch) const {
  const std::string length =
      min_time_s > 0 ? fmt::format("{:.0f}ns", std::max(min_time_s * 1e9, 1.0)) : "1x";
  Run run{.ended = launch(before,
                          {"-test.run=^$", go_filter(benchmark.name), "-test.benchtime=" + length,
                           "-test.count=1", "-test.benchmem"},
                          timeout_s, scratch)};
  try {
    std::vector<results::Cell> cells = go_cells_in(run.ended.output);
    if (run.ended.exit_code != 0) {
      // Go prints why a benchmark failed on standard output.
      if (run.ended.errors.empty())
        run.ended.errors = without_controls(trim(run.ended.output.substr(0, kKiB)));
      run.cell = failed_cell(run.ended.message("it"));
    } else if (cells.empty()) {
      run.cell = failed_cell("it gave no result");
    } else {
      run.cell = std::move(cells.front());
      for (Metric& metric : run.cell.metrics) metric.samples.clear();
    }
  } catch (const UsageError& error) {
    run.cell = failed_cell(error.what());
  }
  return run;
}

}  // namespace tare::gate
